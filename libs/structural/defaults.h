#pragma once

#include "libs/structural/structural_schema.h"
#include "libs/text/json.h"

namespace pinnace {

// Gives its default to each member of `value` that is absent, and to each member or item that is
// null and not nullable, from the top down. Returns whether `value` changed. Prune first.
//
//   {"spec": {}}  ->  {"spec": {"replicas": 1}}
//   {}            ->  {}, unless `spec` has a default of its own.
bool ApplyDefaults(Json& value, const StructuralSchema& schema);

}  // namespace pinnace
