#pragma once

#include <absl/strings/string_view.h>

#include "libs/cel/context.h"
#include "libs/cel/value.h"

namespace pinnace {

// Returns a string of an object as a rule sees it: as bytes, a duration or a timestamp if its
// schema's `format` is byte, duration, date or date-time, and otherwise as a string. Returns an
// error if the text does not have that format.
//
//   ViewFormattedString("2d", "duration", context)  // 48 hours
cel::Value ViewFormattedString(absl::string_view text, absl::string_view format,
                               cel::Context& context);

}  // namespace pinnace
