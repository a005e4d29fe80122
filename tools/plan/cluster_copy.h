#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "services/scheduler/profile.h"
#include "tools/drill/clusters/virtual_target_cluster.h"
#include "tools/inspect/explain/admission.h"
#include "tools/inspect/explain/workload.h"
#include "tools/inspect/workload_index.h"
#include "tools/plan/absent_owners.h"
#include "tools/plan/doubts.h"
#include "tools/plan/pod_problems.h"
#include "tools/plan/pod_replacer.h"

namespace pinnace::plan {

// A cluster's objects, run by the real cores on virtual time. Whatever is done to it changes
// nothing elsewhere.
//
// Its nodes are simulated, so no pod ever exits, and one that is placed becomes ready unless the
// dump shows otherwise. A new pod gets what admission gave the others of its workload. The copy has
// first been left alone, so what the cluster was about to do anyway is not put down to a later
// change.
class ClusterCopy {
 public:
  // `dump` must outlive it.
  ClusterCopy(const inspect::Dump& dump, const std::vector<scheduler::ProfileConfig>& profiles);

  const inspect::Dump& dump() const { return dump_; }
  drill::TargetCluster& cluster() { return *cluster_; }
  const inspect::WorkloadIndex& index() const { return index_; }
  const AbsentOwners& absent() const { return absent_; }
  // How the copy differs from what it was made of.
  const std::vector<std::string>& warnings() const { return warnings_; }

  // The nodes fall silent for good.
  void Lose(const std::vector<std::string>& nodes);
  // Lets pass the time in which silent nodes are noticed, tolerations run out and rollouts end.
  void Settle();

  inspect::WorkloadExplanation Explain(const Object& workload);
  // The pod with that uid as it last was, if it has been removed.
  ObjectPtr FindRemoved(absl::string_view uid) const;

  // The doubts about what happened while it was left alone.
  const std::set<Doubt>& doubts_of_start() const { return doubts_of_start_; }
  // Each gives what has happened since it was last called, or since the copy was left alone.
  std::set<Doubt> TakeDoubts() { return doubts_.Take(); }
  std::map<inspect::WorkloadName, std::string> TakeFailedJobs();

 private:
  void StartCores(const std::vector<scheduler::ProfileConfig>& profiles);
  void AdmitPod(v1::Pod& pod);
  void OnChange(const ObjectPtr& before, const ObjectPtr& after);

  const inspect::Dump& dump_;
  const AbsentOwners absent_{dump_};
  const BrokenTemplates broken_templates_{dump_};
  inspect::DumpedAdmission admission_{dump_};
  DoubtLog doubts_{dump_, admission_};
  std::set<Doubt> doubts_of_start_;
  std::map<inspect::WorkloadName, std::string> failed_jobs_;  // With the reasons.
  std::vector<std::string> warnings_;
  inspect::WorkloadIndex index_;
  absl::flat_hash_map<std::string, ObjectPtr> removed_;
  std::set<std::string> silent_;
  std::unique_ptr<drill::VirtualTargetCluster> cluster_;
  PodReplacer* replacer_ = nullptr;  // A process of the cluster, from when the cores start.
};

}  // namespace pinnace::plan
