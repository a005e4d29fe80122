#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/catalog/kind_version.h"
#include "libs/client/write.h"
#include "libs/object/kind.h"
#include "pinnace/v1/custom_object.pb.h"
#include "services/api-server/https/message.h"
#include "services/api-server/rest/route.h"

// Decodes request bodies. A media type that is not served is a 415, and a body that cannot be read
// is a 400. `validation` says whether unknown and repeated fields are refused, added to `warnings`
// or ignored.
namespace pinnace::api_server::rest {

// Reads JSON, YAML or Kubernetes protobuf into `message`. The body may leave out its kind and
// apiVersion, but may not state others.
absl::Status DecodeBody(const HttpRequest& request, FieldValidation validation, Message& message,
                        std::vector<std::string>& warnings);

// Reads JSON or YAML into an object of the custom kind `served`. The body must state its kind and
// apiVersion. Only the unknown fields of the metadata are found here: the registry finds the
// others.
absl::Status DecodeCustomBody(const HttpRequest& request, const KindVersion& served,
                              FieldValidation validation, v1::CustomObject& object,
                              std::vector<std::string>& warnings);

// Kubernetes prunes a custom object while it decodes the body. If `error` is from the registry's
// pruning, this returns it in the words of DecodeCustomBody(). Any other is returned as it is.
absl::Status WordAsDecodingError(const KindVersion& served, const absl::Status& error);

// Returns the patch or the apply that the body holds. The Content-Type says which it is.
absl::StatusOr<Write::Action> DecodePatch(const HttpRequest& request, const Route& route,
                                          FieldValidation validation,
                                          std::vector<std::string>& warnings);

}  // namespace pinnace::api_server::rest
