#pragma once

#include <functional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "tools/drill/cluster_state.h"
#include "tools/drill/clusters/target_cluster.h"
#include "tools/drill/expectation.h"
#include "tools/drill/outcome.h"

namespace pinnace::drill {

// Watches a drill's cluster. The monitor writes the timeline, records each workload's availability,
// and after every single change checks the invariants, which are the expectations that must always
// hold. The monitor stops doing all of this at the first failure.
class Monitor {
 public:
  using LineHandler = std::function<void(const std::string& line)>;

  // `on_line` gets each line of the timeline as it is written.
  Monitor(TargetCluster& cluster, LineHandler on_line);

  // Starts the drill's clock. Nothing is logged, recorded or checked before this call.
  void StartClock();
  absl::Time Now() const { return cluster_.Now(); }
  absl::Duration elapsed() const { return Now() - start_; }
  const ClusterState& state() const { return state_; }
  bool has_failed() const { return outcome_.failure.has_value(); }

  // Lets time pass until `done` is true or the drill has failed, and returns false if `limit`
  // passes first. Returns an error if an invariant cannot be judged.
  absl::StatusOr<bool> Await(absl::FunctionRef<bool()> done, absl::Duration limit);
  // Lets `span` pass, or less if the drill fails.
  absl::Status RunFor(absl::Duration span);

  // Adds a line to the timeline.
  void Log(absl::string_view what);
  // Reports a line before the clock has started. The line is not kept in the timeline.
  void LogSetUp(absl::string_view what);
  // Call OnFault() just before the fault begins in the cluster, and OnHeal() just before it ends.
  void OnFault(const v1::Fault& fault);
  void OnHeal(const v1::Fault& fault);

  // Checks the expectations from now until the matching PopInvariants(). The vector must live until
  // then. The first call must push the invariants of the whole drill.
  void PushInvariants(const std::vector<Expectation>& expectations);
  void PopInvariants() { invariants_.pop_back(); }
  // Checks the invariants if something has changed, unless the view of the cluster is not coherent.
  void Check();

  // Records a failure, unless one has been recorded already. `claim` is printed before the
  // expectation's own words, as in "expected that within 5s".
  void Fail(const Expectation& expectation, absl::string_view claim, absl::string_view why_not);
  void Fail(Outcome::Failure failure);

  // Returns an empty line, followed by why the workload was not settled among the `objects`.
  // Returns "" if the workload was settled, is null or is a pod.
  std::string Explain(const ObjectPtr& workload, const inspect::Dump& objects);

  // Returns the outcome, with its caveats and the explanation of any failure. Returns an error if
  // the drill has no verdict.
  absl::StatusOr<Outcome> Finish();

 private:
  void OnChange(const ObjectPtr& before, const ObjectPtr& after);
  void CheckInvariants();
  // Fails the drill because of a broken invariant. If the only cause may be a restart that was
  // reported late, the drill gets no verdict instead.
  void OnBrokenInvariant(const Expectation& expectation, bool is_of_step,
                         absl::string_view why_not);
  void RecordAvailability(const inspect::ObjectRef& workload);
  bool is_running() const { return started_ && !has_failed() && no_verdict_.ok(); }

  TargetCluster& cluster_;
  const LineHandler on_line_;
  ClusterState state_;
  const inspect::WorkloadIndex& index_ = state_.index();
  bool started_ = false;  // Whether StartClock() has been called, and so `start_` is set.
  absl::Time start_;
  // The invariants of the whole drill, and then those of the current step if it is an `always`.
  std::vector<const std::vector<Expectation>*> invariants_;
  bool changed_since_check_ = false;  // Whether the invariants must be checked again.
  bool changed_since_poll_ = false;   // Whether Await() must call `done` again.
  Outcome outcome_;
  absl::Status no_verdict_;    // Why the drill has no verdict, or OK.
  ObjectPtr failed_workload_;  // The subject of the failed expectation, if that is a workload.
  inspect::Dump objects_at_failure_;
};

}  // namespace pinnace::drill
