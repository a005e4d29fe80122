#pragma once

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "pinnace/v1/meta.pb.h"
#include "services/api-server/write/plan.h"
#include "services/api-server/write/request.h"

// The checks of a write that are the same for every kind: its shape, its size and its
// preconditions.
namespace pinnace::api_server {

// Refuses a write that makes no sense whatever is stored, such as one to a subresource that its
// kind lacks.
absl::Status CheckRequest(const WriteRequest& request);

// Refuses a write to a missing object, unless the write may create it, and a write whose `if_uid`
// or `if_revision` does not hold.
absl::Status CheckPreconditions(const WriteRequest& request);

// Returns a Conflict unless `uid` is empty or that of the current version.
absl::Status CheckUid(const WriteRequest& request, absl::string_view uid);

// Checks the uid and resourceVersion that an update's `metadata` states against `old`, the metadata
// of the current version.
absl::Status CheckStatedVersion(const WriteRequest& request, const v1::ObjectMeta& metadata,
                                const v1::ObjectMeta& old);

// Refuses a plan that would grow its object beyond kMaxObjectBytes.
absl::Status CheckPlannedSize(const WriteRequest& request, const WritePlan& plan);

}  // namespace pinnace::api_server
