#pragma once

#include <optional>
#include <set>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>
#include <absl/types/span.h>

#include "tools/drill/doubt.h"
#include "tools/drill/drill.h"
#include "tools/drill/monitor.h"

namespace pinnace::drill {

// Carries out the steps that expect something. No expectation passes on a status that is in doubt:
// see doubt.h.
//
// An expectation that holds when its time is up, but is in doubt, must go on holding until the
// doubt is settled. If the expectation breaks, the monitor records a failure. If the doubt cannot
// be settled, the step returns an error, as the drill has no verdict.
//
// Throughout, `later` are the steps that follow the current one.
class ExpectationChecker {
 public:
  ExpectationChecker(const Drill& drill, Monitor& monitor) : drill_(drill), monitor_(monitor) {}

  // Call BeforeChange() and AfterChange() around a step that changes the cluster. An expectation
  // that held before the change proves nothing until the controllers have had time to act.
  void BeforeChange(absl::Span<const Step> later);
  void AfterChange();

  absl::Status Run(const Eventually& eventually, absl::Span<const Step> later);
  absl::Status Run(const Always& always);
  // Checks again each `always` step that ended while its subject could not be observed, if the
  // subject can be observed now. Call this after a heal.
  absl::Status RecheckUnobserved();
  // Waits until none of the drill's `always` expectations is in doubt. Call this after the last
  // step.
  absl::Status Finish();

 private:
  // A function that looks for a doubt: WhyUnobserved or WhyDoubtful.
  using DoubtFinder = std::optional<Doubt> (*)(const Expectation&, const ClusterState&, absl::Time);

  bool AllHold(const std::vector<Expectation>& expectations) const;
  std::optional<Doubt> DoubtAbout(const Expectation& expectation, DoubtFinder find_doubt) const;
  // Returns the first doubt that waiting could settle.
  std::optional<Doubt> FirstTemporaryDoubt(const std::vector<Expectation>& expectations,
                                           DoubtFinder find_doubt) const;
  // Returns the longest time to wait for a doubt to be settled.
  absl::Duration DoubtTimeout() const;
  // Waits until no temporary doubt is left, `give_up` returns true, or `limit` has passed.
  absl::Status AwaitNoDoubt(const std::vector<Expectation>& expectations, DoubtFinder find_doubt,
                            absl::Duration limit, absl::FunctionRef<bool()> give_up);
  // Waits until the step's expectations hold beyond doubt, or its time is up.
  absl::Status AwaitEventually(const Eventually& eventually, absl::Span<const Step> later);
  // Returns an error if an expectation is in doubt, unless the drill has failed already.
  absl::Status RequireNoDoubt(const std::vector<Expectation>& expectations,
                              DoubtFinder find_doubt) const;

  const Drill& drill_;
  Monitor& monitor_;
  // When the controllers will have had time to act on the latest change, by the drill's clock.
  absl::Duration acted_by_;
  // The coming steps whose expectations held already before the latest change.
  std::set<const Eventually*> held_before_change_;
  // The expectations of `always` steps that are over, and could not be observed in their time.
  std::vector<Expectation> unobserved_;
};

}  // namespace pinnace::drill
