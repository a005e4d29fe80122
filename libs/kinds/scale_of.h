#pragma once

#include <cstdint>
#include <limits>

#include <absl/status/statusor.h>

#include "libs/catalog/kind_version.h"
#include "libs/object/object.h"
#include "pinnace/v1/subresources.pb.h"

// The Scale that the `scale` subresource of an object shows. `served` must have that subresource,
// and the object must be in that version.
namespace pinnace {

// Returns the Scale for a read. Fails for a custom object that lacks the wanted number of replicas.
absl::StatusOr<v1::Scale> ScaleOf(const KindVersion& served, const Object& object);

// Returns the Scale that a patch starts from. If the object does not say how many replicas it
// wants, the Scale has kUnsetReplicas, which the patch must replace.
inline constexpr int32_t kUnsetReplicas = std::numeric_limits<int32_t>::min();
v1::Scale ScaleToPatch(const KindVersion& served, const Object& object);

}  // namespace pinnace
