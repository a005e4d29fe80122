#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/time/time.h>

#include "libs/faults/faults.h"
#include "tools/inspect/workload_index.h"

namespace pinnace::drill {

// What a drill knows of its cluster: the objects, and the faults that make some of them untrue. A
// cluster learns of a fault seconds late, and of some things never, so the objects alone would show
// dead pods as Ready and miss pods that still run.
//
// A "silence" is a stop, a pause or a partition: a fault during which its target is not heard.
class ClusterState {
 public:
  // The time allowed for an agent that is heard again to send its pods' statuses.
  static constexpr absl::Duration kTimeToReport = absl::Seconds(1);

  // `runs_containers` is false if the nodes are simulated.
  explicit ClusterState(bool runs_containers) : runs_containers_(runs_containers) {}

  // Records a change to a Lease, or to an object of a kind that the index holds. Returns whether
  // the index changed.
  bool Apply(const ObjectPtr& before, const ObjectPtr& after, absl::Time now);
  // Call OnFault() just before the fault begins in the cluster, and OnHeal() just before it ends.
  void OnFault(const v1::Fault& fault);
  void OnHeal(const v1::Fault& fault, absl::Time now);

  inspect::WorkloadIndex& index() { return index_; }
  const inspect::WorkloadIndex& index() const { return index_; }
  bool runs_containers() const { return runs_containers_; }

  // Returns the fault that keeps the target silent, or null.
  const v1::Fault* SilenceOfTarget(absl::string_view target) const;
  // Returns the fault that keeps the node silent, or null.
  const v1::Fault* SilenceOfNode(absl::string_view node) const;
  // Returns the partition or delay that hides the exits of the node's containers, or null.
  const v1::Fault* FaultHidingExitsOn(absl::string_view node) const;
  // Whether messages that a healed delay held back may still be on their way to the node.
  bool IsCatchingUp(absl::string_view node, absl::Time now) const;
  // Returns how late the target's watch and replies are, by its own delay or the api-server's.
  absl::Duration DelayOfTarget(absl::string_view target) const;
  // Whether the node has come through a silence, its own or the api-server's, and has not had time
  // to report since.
  bool HasYetToReport(absl::string_view node, absl::Time now) const;
  // Whether the pod's containers died with their node, and its status does not show that yet.
  bool IsStale(const Object& pod) const;

  // Returns the pods whose objects are gone, although their node has not heard that they should
  // stop.
  std::vector<ObjectPtr> LingeringPods() const;
  // Returns the object, or a finished Job as it last was before its time to live ran out, or null.
  ObjectPtr FindEvenIfExpired(const inspect::ObjectRef& ref) const;

  // A restart is "unseen" if it took place between two statuses that both say Ready. The pod then
  // counts as not ready until the next Advance(). A restart that is reported late, after a silence,
  // may have overlapped with others. So its pod counts as not ready until all nodes have reported,
  // or until ForgetUnseenRestarts().
  //
  // Returns how many pods have an unseen restart that was reported late.
  int CountLateRestarts() const;
  void ForgetUnseenRestarts();
  // Forgets the unseen restarts and the lingering pods whose time is over.
  void Advance(absl::Time now);

 private:
  struct LingeringPod {
    ObjectPtr pod;
    absl::Time until;  // When the pod's node will have heard. Infinite while that is not known.
  };
  struct UnseenRestart {
    bool reported_late = false;
  };
  template <typename Value>
  using ByName = std::map<std::string, Value, std::less<>>;

  // Returns the target's own delay, or else the api-server's, or null.
  const v1::Fault* DelayFaultOf(absl::string_view target) const;
  // Notes that the node must report again, now that `healed` has ended.
  void AwaitReport(const std::string& node, const v1::Fault& healed, absl::Time now);
  void ExpectReportBy(const std::string& node, absl::Time time);
  void MarkRunningPodsStale(const std::string& node);
  void OnPodRemoved(const ObjectPtr& pod, absl::Time now);
  void OnPodUpdated(const Object& before, const Object& after, absl::Time now);
  void OnJobChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnLeaseRenewed(const Object& lease, absl::Time now);
  // Notes that the node will have heard of its deleted pods by `time`.
  void EndLingering(absl::string_view node, absl::Time time);

  const bool runs_containers_;
  // The pods in `stale_` and `unseen_restarts_` are presumed unready in the index.
  inspect::WorkloadIndex index_;
  ByName<v1::Fault> silences_;  // The silences in force, by target.
  ByName<v1::Fault> delays_;    // The delays in force, by target.
  // By target, when the last message that a healed delay held back will have arrived.
  ByName<absl::Time> caught_up_by_;
  // The nodes that have not renewed their Lease since a silence, each with the end of that silence.
  ByName<absl::Time> unheard_;
  // By node, when a node that is heard again will have had time to report.
  ByName<absl::Time> reported_by_;
  absl::Time all_reported_by_ = absl::InfinitePast();  // The latest time in `reported_by_`.
  // By uid, the restart count that each stale pod had when its node came back.
  ByName<int> stale_;
  std::map<inspect::ObjectRef, UnseenRestart> unseen_restarts_;  // By pod.
  std::vector<LingeringPod> lingering_;
  std::map<inspect::ObjectRef, ObjectPtr> expired_jobs_;
};

}  // namespace pinnace::drill
