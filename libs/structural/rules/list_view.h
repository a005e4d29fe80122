#pragma once

#include "libs/cel/context.h"
#include "libs/cel/value.h"
#include "libs/structural/structural_schema.h"
#include "libs/text/json.h"

namespace pinnace {

// ViewThroughSchema() for a list, whose `==` and `+` follow its x-kubernetes-list-type.
cel::Value ViewList(const boost::json::array& items, const StructuralSchema& schema,
                    cel::Context& context);

}  // namespace pinnace
