#pragma once

#include <absl/status/status.h>

#include "pinnace/v1/meta.pb.h"
#include "services/api-server/write/request.h"

// The parts of an object's metadata that the server decides, whatever the caller sent.
namespace pinnace::api_server {

// Fills in the name and namespace from the request's key where `metadata` leaves them out. Returns
// a BadRequest if `metadata` names another object.
absl::Status FillInKey(const WriteRequest& request, v1::ObjectMeta& metadata);

// Gives a new object its uid, its creation time and any generated name, and clears what a new
// object cannot have.
void SetServerMetadata(const WriteRequest& request, v1::ObjectMeta& metadata);

// Carries over from `old` what an update cannot change or leave out.
void KeepServerMetadata(v1::ObjectMeta& metadata, const v1::ObjectMeta& old);

// Drops, with a warning, each owner reference that equals an earlier one in every field.
void DropRepeatedOwners(const WriteRequest& request, v1::ObjectMeta& metadata);

}  // namespace pinnace::api_server
