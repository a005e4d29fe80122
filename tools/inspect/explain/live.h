#pragma once

#include <filesystem>

#include <absl/status/statusor.h>

#include "libs/object/object_key.h"
#include "pinnace/v1/scheduler.pb.h"
#include "tools/inspect/explain/workload.h"
#include "tools/local/connection.h"

// Explains the pods and workloads of a running Pinnace cluster.
namespace pinnace::inspect {

// Asks the cluster's scheduler about the pod.
absl::StatusOr<v1::ExplainResponse> ExplainLivePod(local::Connection& cluster,
                                                   const ObjectKey& pod);

// Says why the workload is not at its desired state. `folder` is the cluster's folder, which holds
// the scheduler's configuration.
absl::StatusOr<WorkloadExplanation> ExplainLiveWorkload(local::Connection& cluster,
                                                        const std::filesystem::path& folder,
                                                        const Kind& kind, const ObjectKey& key);

}  // namespace pinnace::inspect
