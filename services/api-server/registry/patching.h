#pragma once

#include "services/api-server/registry/write_context.h"

// Writes that come as JSON. Each works out the whole new object, which then takes the same path as
// an update or a creation.
namespace pinnace::api_server {

absl::StatusOr<WritePlan> PlanPatch(const WriteContext& context, const Write::Patch& patch);
absl::StatusOr<WritePlan> PlanApply(const WriteContext& context, const Write::Apply& apply);

}  // namespace pinnace::api_server
