#pragma once

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "pinnace/v1/status.pb.h"
#include "services/api-server/https/message.h"

// How an error reaches a client: as a Kubernetes Status.
namespace pinnace::api_server {

// Returns an API error with this HTTP code, and the reason that Kubernetes gives with it.
absl::Status HttpError(int code, absl::string_view message);

// Returns `error` as a Status. Its message is UTF-8, whatever bytes the error quotes.
v1::Status FailureStatus(const absl::Status& error);

// Adds the header Retry-After to a response that carries `failure`, if waiting may help.
void AddRetryAfter(const v1::Status& failure, HttpFields& headers);

// Returns the response for `error`: its Status in JSON, with Retry-After if waiting may help.
HttpResponse ErrorResponse(const absl::Status& error);

}  // namespace pinnace::api_server
