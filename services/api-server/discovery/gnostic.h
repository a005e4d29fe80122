#pragma once

#include <string>

#include "libs/text/json.h"

namespace pinnace::api_server {

// Encodes an OpenAPI v2 document as the protobuf message openapi.v2.Document of the gnostic
// project, which is the only form of it that kubectl reads. It covers only what openapi.h writes.
std::string EncodeAsGnostic(const Json& document);

}  // namespace pinnace::api_server
