#pragma once

#include <absl/status/statusor.h>

#include "services/api-server/write/request.h"

namespace pinnace::api_server {

// Returns the whole object that a create, an update, a patch, an apply or a scale asks for, as a
// message in the request's arena. From here on, the pipeline treats all of these writes alike.
//
// For a subresource whose row has `copy_fields`, the result is the current object with only the
// fields that the function copies from the body.
absl::StatusOr<Message*> RequestedObject(const WriteRequest& request);

}  // namespace pinnace::api_server
