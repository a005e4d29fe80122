#pragma once

#include "services/api-server/registry/kind_policy.h"

namespace pinnace::api_server {

// At most one class is the default, and the built-in ones cannot be deleted.
const KindPolicy& PriorityClassPolicy();

}  // namespace pinnace::api_server
