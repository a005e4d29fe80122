#pragma once

#include <map>
#include <optional>
#include <string>

#include "pinnace/v1/pod.pb.h"
#include "tools/inspect/dump/dump.h"
#include "tools/inspect/explain/workload_name.h"

namespace pinnace::plan {

// The workloads that own pods of a dump and that nothing in the copy runs: custom resources, whose
// operators are absent, and built-in kinds where the dump leaves those out. Such a workload is
// taken to want the pods that it has.
class AbsentOwners {
 public:
  explicit AbsentOwners(const inspect::Dump& dump);

  // Returns the absent workloads, each with the number of active pods that it controls directly.
  // That number is 0 for a Deployment whose ReplicaSets are in the dump.
  const std::map<inspect::WorkloadName, int>& workloads() const { return workloads_; }

  // Notes that the workload has been deleted, and so wants no pods.
  void Forget(const inspect::WorkloadName& workload) { workloads_.erase(workload); }

  // Returns the budget as the copy's controller must see it. A budget with maxUnavailable or a
  // percentage is measured against the scale of its pods' owners, which only the budget's dumped
  // status shows if the dump lacks an owner. Such a budget is given a plain number in minAvailable.
  // If the status shows no scale, the budget is left as it is, and so allows nothing.
  ObjectPtr WithAbsoluteMinAvailable(ObjectPtr budget) const;

 private:
  struct Scale {
    std::string selector;  // The budget's selector in the dump, serialised.
    int expected_pods = 0;
  };

  std::map<inspect::WorkloadName, int> workloads_;
  std::map<ObjectKey, Scale> scales_;  // By the key of the budget.
};

// Whether the pod's controller is a custom resource, or a workload that is not among the `objects`.
bool HasAbsentController(const Object& pod, const inspect::Dump& objects);

// Returns the pod that is assumed to take the place of a pod whose controller is absent. Returns
// nothing for a pod that runs to completion, since only its controller knows whether it is tried
// again.
std::optional<v1::Pod> ReplacementFor(const Object& pod);

}  // namespace pinnace::plan
