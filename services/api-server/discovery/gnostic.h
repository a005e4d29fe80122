#pragma once

#include <string>

#include "libs/text/json.h"

namespace pinnace::api_server {

// An OpenAPI v2 document as the message openapi.v2.Document of the gnostic project, which is the
// only form of it that kubectl reads. It covers the paths and definitions that openapi.h writes.
std::string EncodeAsGnostic(const Json& document);

}  // namespace pinnace::api_server
