#pragma once

#include <vector>

#include <absl/strings/string_view.h>

#include "libs/text/json.h"

// Simple paths into JSON, as the scale subresource and selectable fields have them: names with dots
// between them, such as ".spec.replicas". The first dot may be left out.
namespace pinnace {

// Returns the names in `path`: "spec" and "replicas".
std::vector<absl::string_view> SplitSimplePath(absl::string_view path);

// Returns the value at `path`, or null if there is none.
const Json* FindAtSimplePath(const Json& root, absl::string_view path);

// Sets the value at `path`, and creates the objects on the way. Returns false if a value on the way
// is not an object, or if the path has more than kMaxNesting names.
bool SetAtSimplePath(Json& root, absl::string_view path, Json value);

}  // namespace pinnace
