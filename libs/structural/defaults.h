#pragma once

#include <cstddef>

#include "libs/structural/structural_schema.h"
#include "libs/text/json.h"

namespace pinnace {

// Defaulting stops once it has added this much JSON. The object is then too large to be stored.
inline constexpr size_t kMaxDefaultedBytes = size_t{4} << 20;

// Gives its default to each member of `value` that is absent, and to each member or item that is
// null and not nullable, from the top down. Returns whether `value` changed. Prune first.
//
//   {"spec": {}}  ->  {"spec": {"replicas": 1}}
//   {}            ->  {}, unless `spec` has a default of its own.
bool ApplyDefaults(Json& value, const StructuralSchema& schema);

}  // namespace pinnace
