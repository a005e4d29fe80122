#pragma once

#include <cstddef>

#include <absl/status/statusor.h>

#include "libs/text/json.h"

namespace pinnace {

inline constexpr size_t kMaxJsonPatchSteps = 10'000;
// How much JSON text the `copy` steps of one patch may add.
inline constexpr size_t kMaxJsonPatchCopyBytes = 3 * 1024 * 1024;
// How deep a patch may nest the document, by putting values inside one another.
inline constexpr size_t kMaxJsonPatchDepth = 1'000;
// How many values one patch may displace, by moving them or by inserting or removing ahead of them.
inline constexpr size_t kMaxJsonPatchDisplaced = 50'000'000;

// Runs the steps of a JSON patch (RFC 6902) on `document`: all of them, or none.
//
//   [{"op": "replace", "path": "/spec/replicas", "value": 3}]
//
// As in Kubernetes, a negative index counts from the end of a list, a member that is absent tests
// equal to null, and `replace` may set a member that is absent.
//
// Errors: 400 if `patch` is not a list of objects; 413 for too many steps; 422 for a step that
// cannot be carried out, a failed test, or a patch that goes past another limit above.
absl::StatusOr<Json> ApplyJsonPatch(Json document, const Json& patch);

}  // namespace pinnace
