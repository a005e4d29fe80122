#pragma once

#include <absl/status/statusor.h>

#include "libs/text/json.h"

namespace pinnace {

// Lays a JSON merge patch (RFC 7386) over `document`. Objects merge member by member, null removes
// a member, and anything else, a list included, replaces what was there.
//
// The error is 400 if `patch` is not an object.
absl::StatusOr<Json> ApplyMergePatch(Json document, const Json& patch);

}  // namespace pinnace
