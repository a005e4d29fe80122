#pragma once

#include "services/api-server/registry/write_context.h"

namespace pinnace::api_server {

// Makes `object` ready to be stored for the first time, or says why it cannot be.
absl::StatusOr<WritePlan> PlanCreation(const WriteContext& context, Message& object);

}  // namespace pinnace::api_server
