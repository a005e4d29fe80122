#pragma once

#include "libs/object/conditions.h"
#include "services/api-server/registry/kind_policy.h"

// What is particular to pods: admission, graceful deletion and binding.
namespace pinnace::api_server {

const KindPolicy& PodPolicy();

// Neither of these parses the pod's spec.
absl::StatusOr<WritePlan> PlanBind(const Object& pod, const Write::Bind& bind, absl::Time now);
// The pod's bytes, with that condition, which the server states for no generation in particular.
std::string WithPodCondition(const Object& pod, const ConditionState& condition, absl::Time now);

}  // namespace pinnace::api_server
