#pragma once

#include "services/api-server/registry/write_context.h"

namespace pinnace::api_server {

// Makes `object`, a message in the context's arena, ready to replace the current version. Only the
// part that `subresource` names is taken from it, and the metadata that the server does not own.
// For the scale, `object` is the whole object with its new count.
absl::StatusOr<WritePlan> PlanUpdate(const WriteContext& context, Message& object,
                                     Subresource subresource);

// Conflicts unless `uid` is empty or that of the current version.
absl::Status CheckUid(const WriteContext& context, absl::string_view uid);

// The conflict for a write that was based on an older version.
absl::Status StaleVersionError(const WriteContext& context);

}  // namespace pinnace::api_server
