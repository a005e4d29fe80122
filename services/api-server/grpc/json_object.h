#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/catalog/catalog.h"
#include "pinnace/twin/cluster.pb.h"

// The objects that requests carry as Kubernetes JSON, in the field `json` of the Object message.
namespace pinnace::api_server {

// Whether the bytes of an Object message hold JSON.
bool IsJsonObject(absl::string_view wrapped);

struct TypedObject {
  std::string wrapped;  // The bytes of an Object message that holds a typed object.
  std::vector<std::string> warnings;
};

struct JsonObjectOptions {
  twin::FieldValidation validation = twin::FIELD_VALIDATION_UNSPECIFIED;
  // Drops the resourceVersion, as `kubectl create` does, so that a copy of an object can be
  // created.
  bool is_for_create = false;
};

// Reads an Object message that holds JSON. The error names the line and the field, and is
// NotFound for a custom kind that `catalog` lacks. This can take long, so call it on the worker.
absl::StatusOr<TypedObject> ReadJsonObject(absl::string_view wrapped, const Catalog& catalog,
                                           JsonObjectOptions options);

}  // namespace pinnace::api_server
