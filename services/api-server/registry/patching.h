#pragma once

#include <absl/status/statusor.h>

#include "services/api-server/write/request.h"

// The writes that come as JSON. Unknown and repeated fields are refused, warned of or passed over,
// as the write's field_validation asks.
namespace pinnace::api_server {

// Decodes the body of a create or an update, which holds JSON if the kind is custom.
absl::StatusOr<Message*> DecodeAndPrune(const WriteRequest& request, absl::string_view bytes);

// Patches `target` in place. It is the current object, or that object's Scale.
absl::Status PatchMessage(const WriteRequest& request, const Write::Patch& patch, Message& target);

// Returns the whole object that a server-side apply leads to, with its new managedFields, as a
// message in the request's arena.
absl::StatusOr<Message*> ApplyConfiguration(const WriteRequest& request, const Write::Apply& apply);

}  // namespace pinnace::api_server
