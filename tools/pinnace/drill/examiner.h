#pragma once

#include <vector>

#include <absl/status/status.h>

#include "tools/pinnace/drill/doubt.h"
#include "tools/pinnace/drill/drill.h"
#include "tools/pinnace/drill/referee.h"

namespace pinnace::drill {

// Takes the steps that expect something, and passes none on a status that is in doubt (doubt.h).
//
// An expectation that holds when its time is up, but is in doubt, must go on holding until the
// doubt is settled. If it breaks, the referee records a failure. If the doubt cannot be settled,
// the answer is an error, as the drill has no verdict.
class Examiner {
 public:
  Examiner(const Drill& drill, Referee& referee) : drill_(drill), referee_(referee) {}

  // Called before a step that changes the cluster. What held before it proves nothing until the
  // controllers have had time to act. `next` is the first `eventually` after the step, or null.
  void BeforeChange(const Eventually* next);
  void AfterChange();

  absl::Status Take(const Eventually& eventually);
  absl::Status Take(const Always& always);
  // Called after a heal. Checks each `always` that ended unobserved, if it can now be observed.
  absl::Status CatchUp();
  // Called after the last step. Waits until all that must always hold is beyond doubt.
  absl::Status Conclude();

 private:
  using Doubter = std::optional<Doubt> (*)(const Expectation&, const Evidence&, absl::Time);

  bool Holds(const Expectation& expectation) const;
  std::optional<Doubt> DoubtAbout(const Expectation& expectation, Doubter doubter) const;
  // Waits until no doubt is left that time could settle, or until `give_up`.
  absl::Status AwaitClarity(
      const std::vector<Expectation>& expectations, Doubter doubter,
      absl::FunctionRef<bool()> give_up = [] { return false; });
  absl::Status RequireClarity(const std::vector<Expectation>& expectations, Doubter doubter) const;

  const Drill& drill_;
  Referee& referee_;
  // By the referee's clock, when the controllers will have had time to act on the latest change.
  absl::Duration acted_by_;
  bool held_before_change_ = false;  // Of the next `eventually`.
  std::vector<Expectation> unobserved_;
};

}  // namespace pinnace::drill
