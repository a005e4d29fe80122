#pragma once

#include <optional>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "services/api-server/write/request.h"

// A Deployment and a DaemonSet each keep a numeric field of an earlier API version in an
// annotation.
namespace pinnace::api_server {

// Returns the value of the object's annotation `key`, if it has one.
std::optional<absl::string_view> AnnotationOf(const Message& object, const char* key);

// Refuses a write that sets the annotation `key` to something other than a whole number. Kubernetes
// cannot decode such an object at all, so the error is a BadRequest, or Invalid for a patch.
absl::Status CheckNumericAnnotation(const WriteRequest& request, const Message& object,
                                    const char* key);

}  // namespace pinnace::api_server
