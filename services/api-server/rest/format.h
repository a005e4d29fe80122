#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "services/api-server/https/message.h"

namespace pinnace::api_server::rest {

// How a reply is to be written: the syntax of its bytes, and the view that it gives of objects.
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

// What a request is answered with. Not every format is served for every shape.
enum class ReplyShape { kObject, kList, kWatch };

// Returns the most preferred format in the Accept header that can be served, adjusted by ?pretty
// and ?includeObject. Protobuf is passed over. Fails with 406 if no format can be served.
absl::StatusOr<Format> NegotiateFormat(const HttpRequest& request, ReplyShape shape);

// Returns the media type of the request's body, in lower case and without parameters, or an empty
// string if the request states none.
std::string MediaTypeOf(const HttpRequest& request);

}  // namespace pinnace::api_server::rest
