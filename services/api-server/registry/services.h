#pragma once

#include "services/api-server/registry/kind_policy.h"

namespace pinnace::api_server {

// Gives a Service its cluster IP and node ports, or checks that those it asks for are free.
const KindPolicy& ServicePolicy();

}  // namespace pinnace::api_server
