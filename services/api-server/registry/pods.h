#pragma once

#include "services/api-server/registry/kind_policy.h"

// What is particular to pods: admission, graceful deletion, binding and eviction.
namespace pinnace {

const KindPolicy& PodPolicy();

// Neither parses the pod's spec.
absl::StatusOr<WritePlan> PlanBind(const Object& pod, const Write::Bind& bind, absl::Time now);
absl::StatusOr<WritePlan> PlanEvict(const Object& pod, const Write::Evict& evict, absl::Time now);

}  // namespace pinnace
