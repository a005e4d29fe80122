#pragma once

#include <optional>
#include <set>
#include <vector>

#include <absl/status/status.h>

#include "tools/drill/doubt.h"
#include "tools/drill/drill.h"
#include "tools/drill/monitor.h"

namespace pinnace::drill {

// Takes the steps that expect something, and passes none on a status that is in doubt (doubt.h).
//
// An expectation that holds when its time is up, but is in doubt, must go on holding until the
// doubt is settled. If it breaks, the monitor records a failure. If the doubt cannot be settled,
// the answer is an error, as the drill has no verdict.
class ExpectationChecker {
 public:
  ExpectationChecker(const Drill& drill, Monitor& monitor) : drill_(drill), monitor_(monitor) {}

  // Called around a step that changes the cluster. What held before it proves nothing until the
  // controllers have had time to act. `later` are the steps that follow the one at hand.
  void BeforeChange(absl::Span<const Step> later);
  void AfterChange();

  absl::Status Take(const Eventually& eventually, absl::Span<const Step> later);
  absl::Status Take(const Always& always);
  // Called after a heal. Checks each `always` that ended unobserved, if it can now be observed.
  absl::Status CatchUp();
  // Called after the last step. Waits until all that must always hold is beyond doubt.
  absl::Status Conclude();

 private:
  using DoubtFinder = std::optional<Doubt> (*)(const Expectation&, const ClusterState&, absl::Time);

  bool AllHold(const std::vector<Expectation>& expectations) const;
  std::optional<Doubt> DoubtAbout(const Expectation& expectation, DoubtFinder find_doubt) const;
  // The first doubt that time could settle.
  std::optional<Doubt> FirstTemporaryDoubt(const std::vector<Expectation>& expectations,
                                           DoubtFinder find_doubt) const;
  absl::Duration DoubtTimeout() const;
  // Waits until there is no passing doubt, or until `give_up`.
  absl::Status AwaitNoDoubt(const std::vector<Expectation>& expectations, DoubtFinder find_doubt,
                            absl::Duration limit, absl::FunctionRef<bool()> give_up);
  absl::Status AwaitEventually(const Eventually& eventually, absl::Span<const Step> later);
  absl::Status RequireNoDoubt(const std::vector<Expectation>& expectations,
                              DoubtFinder find_doubt) const;

  const Drill& drill_;
  Monitor& monitor_;
  // By the monitor's clock, when the controllers will have had time to act on the latest change.
  absl::Duration acted_by_;
  std::set<const Eventually*> held_before_change_;
  std::vector<Expectation> unobserved_;  // Those of `always` steps that are over.
};

}  // namespace pinnace::drill
