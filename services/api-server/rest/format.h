#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "services/api-server/https/message.h"

namespace pinnace::api_server::rest {

// How a reply is to be written.
struct Format {
  enum class Syntax { kJson, kPrettyJson, kYaml };
  enum class View { kObject, kMetadata, kTable };
  // How much of its object a row of a Table carries, as ?includeObject says.
  enum class IncludeObject { kNone, kMetadata, kObject };

  Syntax syntax = Syntax::kJson;
  View view = View::kObject;
  IncludeObject include_object = IncludeObject::kMetadata;
  // The apiVersion of a Table or of a PartialObjectMetadata.
  absl::string_view meta_api_version = "meta.k8s.io/v1";
};

enum class ReplyShape { kObject, kList, kWatch };

// The caller's first choice in Accept that can be served, with ?pretty and ?includeObject. Protobuf
// is passed over, and the error is 406 if nothing else is offered.
absl::StatusOr<Format> NegotiateFormat(const HttpRequest& request, ReplyShape shape);

// The type of the request's body, in lower case and without parameters. May be empty.
std::string MediaTypeOf(const HttpRequest& request);

}  // namespace pinnace::api_server::rest
