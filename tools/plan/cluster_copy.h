#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "libs/explain/workload.h"
#include "services/scheduler/profile.h"
#include "tools/inspect/cluster_driver.h"
#include "tools/inspect/explain/admission.h"
#include "tools/inspect/workload_index.h"
#include "tools/plan/absent_owners.h"
#include "tools/plan/doubts.h"
#include "tools/plan/pod_problems.h"
#include "tools/plan/pod_replacer.h"
#include "tools/simulation/virtual_cluster.h"

namespace pinnace::plan {

// A cluster's objects, run by the real controllers and scheduler on virtual time. Whatever is done
// to the copy changes nothing elsewhere.
//
// The copy's nodes are simulated, so no pod ever exits, and a pod that is placed becomes ready
// unless the dump shows otherwise. A new pod gets what admission gave the other pods of its
// workload. The constructor lets the copy run until it has settled, so that what the cluster was
// about to do anyway is not attributed to a later change.
class ClusterCopy final : public inspect::ClusterDriver {
 public:
  // `dump` must outlive the copy.
  ClusterCopy(const inspect::Dump& dump, const std::vector<scheduler::ProfileConfig>& profiles);

  const inspect::Dump& dump() const { return dump_; }
  // Returns the copy's nodes, workloads and pods, as they are now.
  const inspect::WorkloadIndex& index() const { return index_; }
  const AbsentOwners& absent_owners() const { return absent_owners_; }
  // Returns how the copy differs from the dump's cluster, as of when it first settled.
  const std::vector<std::string>& warnings() const { return warnings_; }

  absl::Time Now() const override { return cluster_->Now(); }
  absl::StatusOr<bool> RunUntil(absl::FunctionRef<bool()> done, absl::Duration limit) override;
  absl::StatusOr<std::vector<WriteResult>> Commit(WriteBatch batch) override;

  // Makes the nodes fall silent for good.
  void Lose(const std::vector<std::string>& nodes);
  // Lets enough time pass that silent nodes are noticed, tolerations run out and rollouts end.
  void Settle();

  WorkloadExplanation Explain(const Object& workload);
  // Returns the pod with that uid as it last was, or null if no such pod has been removed.
  ObjectPtr FindRemovedPod(absl::string_view uid) const;
  // Whether the pod has a controller, and that has been deleted in the copy.
  bool WasControllerDeleted(const Object& pod) const;

  // Returns the doubts about what happened while the copy first settled.
  const std::set<Doubt>& initial_doubts() const { return initial_doubts_; }
  // Returns the doubts that have arisen since the last call, or since the copy first settled.
  std::set<Doubt> TakeDoubts() { return doubts_.Take(); }
  // Returns the Jobs that have failed since the last call, or since the copy first settled, each
  // with the reason.
  std::map<inspect::WorkloadName, std::string> TakeFailedJobs();

 private:
  void StartApiServer();
  void StartControllersAndScheduler(const std::vector<scheduler::ProfileConfig>& profiles);
  void StartNodes();
  void WarnOfNewPlacements();
  void WarnOfOperators();
  // Changes a new pod as the dump's cluster would.
  void AdmitPod(v1::Pod& pod);
  void OnChange(const ObjectPtr& before, const ObjectPtr& after);

  const inspect::Dump& dump_;
  AbsentOwners absent_owners_{dump_};
  const BrokenTemplates broken_templates_{dump_};
  inspect::DumpedAdmission admission_{dump_};
  DoubtLog doubts_{dump_, admission_};
  std::set<Doubt> initial_doubts_;
  std::map<inspect::WorkloadName, std::string> failed_jobs_;
  std::vector<std::string> warnings_;
  inspect::WorkloadIndex index_;
  absl::flat_hash_map<std::string, ObjectPtr> removed_pods_;  // By uid.
  // The uids of the objects, other than pods, that have been deleted in the copy.
  absl::flat_hash_set<std::string> deleted_owners_;
  std::set<std::string> silent_nodes_;  // The nodes that have no running agent.
  std::unique_ptr<simulation::VirtualCluster> cluster_;
  PodReplacer* replacer_ = nullptr;  // Owned by `cluster_`. Null until the controllers start.
};

}  // namespace pinnace::plan
