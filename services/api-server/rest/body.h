#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/client/write.h"
#include "libs/object/kind.h"
#include "services/api-server/https/message.h"

// Decodes request bodies. A media type that is not served is a 415, and a body that cannot be read
// is a 400. `validation` says whether unknown and repeated fields are refused, added to `warnings`
// or ignored.
namespace pinnace::api_server::rest {

// Reads JSON, YAML or Kubernetes protobuf into `message`. The body may leave out its kind and
// apiVersion, but may not state others.
absl::Status DecodeBody(const HttpRequest& request, FieldValidation validation, Message& message,
                        std::vector<std::string>& warnings);

// Returns the patch or the apply that the body holds. The Content-Type says which it is.
absl::StatusOr<Write::Action> DecodePatch(const HttpRequest& request, Subresource subresource,
                                          FieldValidation validation,
                                          std::vector<std::string>& warnings);

}  // namespace pinnace::api_server::rest
