#pragma once

#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "libs/text/json.h"
#include "pinnace/v1/scheduler.pb.h"
#include "tools/inspect/dump/dump.h"
#include "tools/inspect/explain/cause.h"

namespace pinnace::inspect {

// Why a workload is not at its desired state.
struct WorkloadExplanation {
  std::string ToText() const;
  Json ToJson() const;

  std::string workload;  // "Deployment default/web"
  bool settled = false;  // Whether it has the pods that it wants, all up to date and available.
  std::string summary;   // "3 wanted, 3 present, 3 up to date, 2 available"
  std::vector<Cause> causes;
};

// Returns the scheduler's verdict on a pod.
using PodExplainer = absl::FunctionRef<absl::StatusOr<v1::ExplainResponse>(const ObjectPtr& pod)>;

// Says why the workload is not at its desired state. `cluster` must hold the nodes, and the objects
// and events of the workload's namespace. `explain_pod` is asked about a few of the pods that have
// no node.
WorkloadExplanation ExplainWorkload(const Object& workload, const Dump& cluster,
                                    PodExplainer explain_pod);

// Whether the workload's status says that it has the pods that it wants, all up to date and
// available. A Job is settled once it is complete.
bool IsSettled(const Object& workload);

// Returns the pods that the workload controls, directly or through its ReplicaSets.
std::vector<ObjectPtr> PodsOfWorkload(const Object& workload, const Dump& cluster);

}  // namespace pinnace::inspect
