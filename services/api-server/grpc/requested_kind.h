#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/catalog/catalog.h"

// Finds the kind that a request names. A Kind comes only from the catalog, never from a request.
//
//   FindRequestedKind(catalog, "widgets.v1beta1.example.com")  // Widgets, in the version v1beta1.
//
// A name with an API group that the catalog lacks is NotFound, as on Kubernetes, since a definition
// may add or remove that kind at any time. Any other unknown name is a BadRequest.
namespace pinnace::api_server {

struct RequestedKind {
  const Kind* kind = nullptr;
  // The version of a custom kind, if the request names one. Empty means the preferred one.
  std::string version;
};

// Accepts any spelling that kubectl does.
absl::StatusOr<RequestedKind> FindRequestedKind(const Catalog& catalog, absl::string_view spelling);

// Finds the kind of a serialised v1::CustomObject, by its api_version and kind. The version need
// not be served: the controller-manager sends objects back as they are stored.
absl::StatusOr<RequestedKind> FindKindOfRequestedObject(const Catalog& catalog,
                                                        absl::string_view custom_object);

// Returns the version of the custom `kind` that the apiVersion of the JSON object `body` names.
// Returns an empty string if it names none, as that of a Scale does. This parses all of `body`.
std::string VersionStatedIn(absl::string_view body, const Kind& kind);

}  // namespace pinnace::api_server
