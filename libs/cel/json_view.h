#pragma once

#include "libs/cel/context.h"
#include "libs/cel/value.h"
#include "libs/text/json.h"

namespace pinnace::cel {

// Returns JSON that no schema describes as the value of a variable of type dyn. Nothing is copied,
// so `json` must outlive the value.
//
//   program.Evaluate({ViewJson(object, context)}, context)
Value ViewJson(const Json& json, Context& context);

}  // namespace pinnace::cel
