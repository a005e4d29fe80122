#pragma once

#include <map>
#include <optional>
#include <string>

#include "pinnace/v1/pod.pb.h"
#include "tools/inspect/dump/dump.h"
#include "tools/inspect/explain/workload_name.h"

namespace pinnace::plan {

// The workloads that own pods of a dump and are not in it: custom resources, and Pinnace's own
// kinds where the dump leaves those out. Their pods and their budgets are all that is known of
// them.
class AbsentOwners {
 public:
  explicit AbsentOwners(const inspect::Dump& dump);

  // With the number of live pods that each controls. A Deployment whose ReplicaSets are in the dump
  // controls none.
  const std::map<inspect::WorkloadName, int>& workloads() const { return workloads_; }

  // The budget as its controller must see it. A budget with maxUnavailable or a percentage is
  // measured against its pods' owners' scale, which only the dumped status shows. That becomes a
  // number in minAvailable. Where the status shows no scale the budget is left as it is, and so
  // allows nothing.
  ObjectPtr WithAbsoluteMinAvailable(ObjectPtr budget) const;

 private:
  struct Scale {
    std::string selector;  // Serialised.
    int expected_pods = 0;
  };

  std::map<inspect::WorkloadName, int> workloads_;
  std::map<ObjectKey, Scale> scales_;  // By budget.
};

// Whether the pod has a controller that makes pods, and is not among the `objects`.
bool HasAbsentController(const Object& pod, const inspect::Dump& objects);

// The pod that is supposed to take the place of one with an absent controller. There is none for a
// pod that runs to completion, since whether it is tried again is up to that controller.
std::optional<v1::Pod> ReplacementFor(const Object& pod);

}  // namespace pinnace::plan
