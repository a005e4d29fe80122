#pragma once

#include <optional>
#include <vector>

#include <absl/status/statusor.h>

#include "pinnace/v1/scheduler.pb.h"
#include "tools/inspect/dump/dump.h"
#include "tools/inspect/explain/cause.h"

namespace pinnace::inspect {

// What keeps one pod of a workload from serving, or from going. Nothing if it is Ready, has
// succeeded, or waits for a node and is the scheduler's to explain.
std::optional<Cause> CauseInPod(const Object& pod, const Dump& cluster);

// Why a pod has no node. `siblings` are all the pods of its workload.
Cause CauseOfUnscheduledPod(const Object& pod, const std::vector<ObjectPtr>& siblings,
                            const absl::StatusOr<v1::ExplainResponse>& verdict);

}  // namespace pinnace::inspect
