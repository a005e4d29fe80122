#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/client/write.h"
#include "libs/object/kind.h"
#include "services/api-server/https/message.h"

// Request bodies. A media type that is not served is a 415, and a body that cannot be read a 400.
// Unknown and repeated fields are refused, added to `warnings` or passed over, as `validation`
// says.
namespace pinnace::api_server::rest {

// Reads JSON, YAML or Kubernetes protobuf into `message`. The body may leave out its kind and
// apiVersion, but may not state others.
absl::Status DecodeBody(const HttpRequest& request, FieldValidation validation, Message& message,
                        std::vector<std::string>& warnings);

// The patch or apply that the body holds.
absl::StatusOr<Write::Action> DecodePatch(const HttpRequest& request, Subresource subresource,
                                          FieldValidation validation,
                                          std::vector<std::string>& warnings);

}  // namespace pinnace::api_server::rest
