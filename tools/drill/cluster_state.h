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
class ClusterState {
 public:
  // An agent that is heard again sends its pods' statuses at once. This long allows for that.
  static constexpr absl::Duration kTimeToReport = absl::Seconds(1);

  // `runs_containers` is false if the nodes are simulated.
  explicit ClusterState(bool runs_containers) : runs_containers_(runs_containers) {}

  // Takes the changes of a index' kinds and of Leases. False unless the index changed.
  bool Apply(const ObjectPtr& before, const ObjectPtr& after, absl::Time now);
  // Each is called just before the cluster begins or ends the fault.
  void OnFault(const v1::Fault& fault);
  void OnHeal(const v1::Fault& fault, absl::Time now);

  inspect::WorkloadIndex& index() { return index_; }
  const inspect::WorkloadIndex& index() const { return index_; }
  bool runs_containers() const { return runs_containers_; }

  // The stop, pause or partition that keeps the target or the node silent, or null.
  const v1::Fault* SilenceOfTarget(absl::string_view target) const;
  const v1::Fault* SilenceOfNode(absl::string_view node) const;
  // The partition or delay behind which the node's containers run on unseen, or null.
  const v1::Fault* FaultHidingExitsOn(absl::string_view node) const;
  // Whether messages that a healed delay held back may still be on their way to the node.
  bool IsCatchingUp(absl::string_view node, absl::Time now) const;
  // How late the component's watch and replies are, by its own delay or the api-server's.
  absl::Duration DelayOfTarget(absl::string_view target) const;
  // Whether the node has come through a silence, its own or the api-server's, and has yet to
  // report.
  bool HasYetToReport(absl::string_view node, absl::Time now) const;
  // Whether the pod's containers died with their node, and its status does not show that yet.
  bool IsStale(const Object& pod) const;

  // The pods whose objects are gone, though their node has not heard that they should stop.
  std::vector<ObjectPtr> LingeringPods() const;
  // The object, or a finished Job as it last was before its time to live ran out.
  ObjectPtr FindEvenIfExpired(const inspect::ObjectRef& ref) const;

  // A pod has lapsed if a container restarted between two statuses that both say Ready. It counts
  // as not ready until Advance(). A lapse that is reported late, after a silence, counts until all
  // nodes have reported or until ForgetUnseenRestarts(), since such lapses may have overlapped.
  int CountLateRestarts() const;
  void ForgetUnseenRestarts();
  // Forgets the lapses and the abandoned pods whose time is over.
  void Advance(absl::Time now);

 private:
  struct LingeringPod {
    ObjectPtr pod;
    absl::Time until;  // When its node will have heard. Infinite while that is not known.
  };

  // The target's own delay, or else the api-server's, or null.
  const v1::Fault* DelayFaultOf(absl::string_view target) const;
  void AwaitReport(const std::string& node, const v1::Fault& healed, absl::Time now);
  void ExpectReportBy(const std::string& node, absl::Time time);
  void OnPodRemoved(const ObjectPtr& pod, absl::Time now);
  void OnPodUpdated(const Object& before, const Object& after, absl::Time now);
  void OnJobChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnLeaseRenewed(const Object& lease, absl::Time now);
  void EndLingering(absl::string_view node, absl::Time time);

  const bool runs_containers_;
  inspect::WorkloadIndex index_;
  std::map<std::string, v1::Fault, std::less<>> silences_;  // By target.
  std::map<std::string, v1::Fault, std::less<>> delays_;    // By target.
  // By target, when the last message that a healed delay held back has arrived.
  std::map<std::string, absl::Time, std::less<>> caught_up_by_;
  // The nodes that have not renewed their Lease since a silence, and when that ended.
  std::map<std::string, absl::Time, std::less<>> unheard_;
  // When each node that is back will have had time to report, and the latest of those.
  std::map<std::string, absl::Time, std::less<>> reported_by_;
  absl::Time all_reported_by_ = absl::InfinitePast();
  // By uid, the restarts of each stale pod when its node came back.
  std::map<std::string, int, std::less<>> stale_;
  std::map<inspect::ObjectRef, bool> unseen_restarts_;  // Whether each was reported late.
  std::vector<LingeringPod> lingering_;
  std::map<inspect::ObjectRef, ObjectPtr> expired_jobs_;
};

}  // namespace pinnace::drill
