#pragma once

#include "pinnace/v1/meta.pb.h"
#include "services/api-server/registry/write_context.h"

namespace pinnace::api_server {

// Drops, with a warning, each owner reference that equals an earlier one in every field.
void DropRepeatedOwners(const WriteContext& context, v1::ObjectMeta& metadata);

}  // namespace pinnace::api_server
