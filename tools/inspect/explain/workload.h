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
  bool settled = false;  // It has the pods that it wants, all up to date and available.
  std::string summary;
  std::vector<Cause> causes;
};

using PodExplainer = absl::FunctionRef<absl::StatusOr<v1::ExplainResponse>(const ObjectPtr& pod)>;

// `cluster` holds the nodes, and the workload's namespace with any events. `explain_pod` is asked
// about a few of the pods that have no node.
WorkloadExplanation ExplainWorkload(const Object& workload, const Dump& cluster,
                                    PodExplainer explain_pod);

// As `settled` above, by its status alone.
bool IsSettled(const Object& workload);

// The pods that it controls, directly or through its ReplicaSets.
std::vector<ObjectPtr> PodsOfWorkload(const Object& workload, const Dump& cluster);

}  // namespace pinnace::inspect
