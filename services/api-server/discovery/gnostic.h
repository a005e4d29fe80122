#pragma once

#include <string>

#include <absl/strings/string_view.h>
#include <boost/json/object.hpp>

#include "libs/text/json.h"

// Encodes OpenAPI v2 as the protobuf message openapi.v2.Document of the gnostic project, which is
// the only form of it that kubectl reads. It covers only what openapi.h writes.
namespace pinnace::api_server {

// These append some members of a document's "paths", or of its "definitions".
void AppendGnosticPaths(const boost::json::object& paths, std::string& out);
void AppendGnosticSchemas(const boost::json::object& schemas, std::string& out);

// Returns a whole document. `paths` and `schemas` are what the functions above have appended.
std::string GnosticDocument(const Json& info, absl::string_view paths, absl::string_view schemas);

}  // namespace pinnace::api_server
