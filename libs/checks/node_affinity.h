#pragma once

#include "libs/object/field_errors.h"
#include "pinnace/v1/placement.pb.h"

namespace pinnace {

// Validates the node affinity of a pod, or the one that a scheduler profile adds to every pod.
void ValidateNodeAffinity(const v1::NodeAffinity& affinity, const FieldPath& path,
                          FieldErrors& errors);

}  // namespace pinnace
