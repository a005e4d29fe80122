#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/drill/availability.h"
#include "tools/drill/caveats.h"
#include "tools/drill/clusters/target_cluster.h"
#include "tools/drill/expectation.h"

namespace pinnace::drill {

struct Outcome {
  struct Failure {
    std::string headline;  // One line, which starts with the place in the file.
    std::string details;
  };

  std::string timeline;
  std::map<inspect::ObjectRef, Availability> workloads;
  // How many of each one's pods were ready, from each of these times on.
  using Curves = std::map<inspect::ObjectRef, std::vector<std::pair<absl::Duration, int>>>;
  Curves curves;
  Caveats caveats;
  std::optional<Failure> failure;
  absl::Duration length;  // By the cluster's clock.
};

// Watches a cluster: writes the timeline, keeps each workload's score, and checks after every
// single change what must always hold. The first failure ends all three.
class Monitor {
 public:
  using LineHandler = std::function<void(const std::string& line)>;

  // `print` gets each line of the timeline as it is written.
  Monitor(TargetCluster& cluster, LineHandler on_line);

  // Nothing is noted or checked before this.
  void StartClock();
  absl::Time Now() const { return cluster_.Now(); }
  absl::Duration elapsed() const { return Now() - start_; }
  const ClusterState& state() const { return state_; }
  bool has_failed() const { return outcome_.failure.has_value(); }

  // Lets time pass until `done`, which a failure stands in for. False if `limit` passed first. It
  // is an error if something that must always hold cannot be judged.
  absl::StatusOr<bool> Await(absl::FunctionRef<bool()> done, absl::Duration limit);
  absl::Status Pass(absl::Duration span);

  void Note(absl::string_view what);
  // Prints a line before the clock has started.
  void Announce(absl::string_view what);
  // Each is called just before the cluster begins or ends the fault.
  void OnFault(const v1::Fault& fault);
  void OnHeal(const v1::Fault& fault);

  // Each is checked from now until it is released, last first. They must last as long. The
  // first that are held are those of the whole drill.
  void Hold(const std::vector<Expectation>& expectations);
  void Release() { held_.pop_back(); }
  // Catches up on what changed while the cluster was not coherent.
  void Check();

  // `claim` stands before the expectation's own words: "expected that within 5s".
  void Fail(const Expectation& expectation, absl::string_view claim, absl::string_view why_not);
  void Fail(Outcome::Failure failure);

  // Why the workload was not as it wants to be in `objects`, or "" if it was, or is null or a pod.
  std::string Explain(const ObjectPtr& workload, const inspect::Dump& objects);

  // Adds the caveats, and to a failure what the scheduler has to say.
  absl::StatusOr<Outcome> Finish();

 private:
  void OnChange(const ObjectPtr& before, const ObjectPtr& after);
  void CheckHeld();
  void RecordAvailability(const inspect::ObjectRef& workload);
  bool is_running() const { return started_ && !has_failed() && undecided_.ok(); }

  TargetCluster& cluster_;
  const LineHandler on_line_;
  ClusterState state_;
  const inspect::WorkloadIndex& index_ = state_.index();
  bool started_ = false;
  absl::Time start_;
  std::vector<const std::vector<Expectation>*> held_;
  bool unchecked_ = false;  // Whether something has changed since what is held was checked.
  bool unasked_ = false;    // The same, since the wait at hand was asked whether it is over.
  Outcome outcome_;
  absl::Status undecided_;  // Why the drill has no verdict.
  // The workload that failed, and the cluster at that moment.
  ObjectPtr failed_workload_;
  inspect::Dump objects_at_failure_;
};

}  // namespace pinnace::drill
