#pragma once

#include <cstdint>

#include "pinnace/v1/subresources.pb.h"
#include "services/api-server/registry/write_context.h"

// The scale subresource: one shape for every kind that has a replica count.
namespace pinnace::api_server {

v1::Scale ScaleOf(const Object& object);

// Takes the count from `scale`, and its name, uid and resourceVersion as conditions.
absl::StatusOr<WritePlan> PlanScale(const WriteContext& context, v1::Scale scale);

}  // namespace pinnace::api_server
