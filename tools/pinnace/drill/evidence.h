#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/time/time.h>

#include "libs/faults/faults.h"
#include "tools/pinnace/drill/census.h"

namespace pinnace::drill {

// What a drill knows of its cluster: the objects, and the faults that make some of them untrue. A
// cluster learns of a fault seconds late, and of some things never, so the objects alone would show
// dead pods as Ready and miss pods that still run.
class Evidence {
 public:
  // An agent that is heard again sends its pods' statuses at once. This long allows for that.
  static constexpr absl::Duration kTimeToReport = absl::Seconds(1);

  // `runs_containers` is false if the nodes are simulated.
  explicit Evidence(bool runs_containers) : runs_containers_(runs_containers) {}

  // Takes the changes of a census' kinds and of Leases. False unless the census changed.
  bool Apply(const ObjectPtr& before, const ObjectPtr& after, absl::Time now);
  // Each is called just before the stage begins or ends the fault.
  void OnFault(const v1::Fault& fault);
  void OnHeal(const v1::Fault& fault, absl::Time now);

  Census& census() { return census_; }
  const Census& census() const { return census_; }
  bool runs_containers() const { return runs_containers_; }

  // The stop, pause or partition that keeps the api-server or the node silent, or null.
  const v1::Fault* Outage() const;
  const v1::Fault* SilenceOf(absl::string_view node) const;
  // Whether the node has come through a silence, its own or the api-server's, and has yet to
  // report.
  bool IsAwaited(absl::string_view node, absl::Time now) const;
  // Whether the pod's containers died with their node, and its status does not show that yet.
  bool IsStale(const Object& pod) const;

  // The pods whose objects are gone, though their silent node has not heard that they should stop.
  const std::vector<ObjectPtr>& abandoned_pods() const { return abandoned_pods_; }
  // The object, or a finished Job as it last was before its time to live ran out.
  ObjectPtr FindEvenIfExpired(const Ref& ref) const;

  // A pod has lapsed if a container restarted between two statuses that both say Ready. It counts
  // as not ready until EndLapses(), which does nothing while a node is awaited: lapses that are
  // reported late may have overlapped.
  size_t lapses() const { return lapsed_.size(); }
  void EndLapses(absl::Time now);

 private:
  void OnPodRemoved(const ObjectPtr& pod);
  void OnPodUpdated(const Object& before, const Object& after);
  void OnJobChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnLeaseRenewed(const Object& lease, absl::Time now);
  void ForgetAbandonedPods(absl::string_view node);

  const bool runs_containers_;
  Census census_;
  std::map<std::string, v1::Fault, std::less<>> silences_;  // By target.
  // The nodes that have not renewed their Lease since a silence, and when that ended.
  std::map<std::string, absl::Time, std::less<>> unheard_;
  // When each node that has renewed it will have had time to report, and the latest of those.
  std::map<std::string, absl::Time, std::less<>> reported_by_;
  absl::Time all_reported_by_ = absl::InfinitePast();
  // By uid, the restarts of each stale pod when its node came back.
  std::map<std::string, int, std::less<>> stale_;
  std::set<Ref> lapsed_;
  std::vector<ObjectPtr> abandoned_pods_;
  std::map<Ref, ObjectPtr> expired_jobs_;
};

}  // namespace pinnace::drill
