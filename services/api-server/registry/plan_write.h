#pragma once

#include "services/api-server/registry/write_context.h"

namespace pinnace::api_server {

// The object that a write is about: its key, completed from its body.
ObjectKey TargetOf(const Write& write);

Subresource SubresourceOf(const Write& write);

// Decides what any write comes to, once it has been authorised.
absl::StatusOr<WritePlan> PlanWrite(const WriteContext& context);

}  // namespace pinnace::api_server
