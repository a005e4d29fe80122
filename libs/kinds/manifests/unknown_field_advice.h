#pragma once

#include <string>

#include <absl/strings/string_view.h>

#include "libs/schema/schema.h"
#include "libs/text/json.h"

namespace pinnace {

// Guesses what was meant by the member of `object` at `path`, which `schema` lacks. Returns an
// empty string if there is no good guess.
//
//   AdviseOnUnknownFieldAt(schema, widget, "spec.ports[0].nmae")  // did you mean "name"?
std::string AdviseOnUnknownFieldAt(const Schema& schema, const Json& object,
                                   absl::string_view path);

}  // namespace pinnace
