#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/text/json.h"

// libyaml leaves scalars as text. These functions give them the types that Kubernetes' YAML library
// does.
namespace pinnace {

enum class YamlTag : unsigned char {
  kNone,  // Plain text, whose type is inferred from its spelling.
  kString,
  kNull,
  kBool,
  kInt,
  kFloat,
  kBinary,
  kMerge,
};

// Converts a tag as libyaml gives it, which may be null. An unknown tag means a string. `plain`
// says that the scalar is neither quoted nor a block scalar.
YamlTag TagOfScalar(const char* tag, bool plain);

// Returns the typed value of a scalar. The result may be infinite or not a number, and a whole
// float is still a double.
absl::StatusOr<Json> ResolveScalar(absl::string_view text, YamlTag tag);

// Returns the JSON key for a resolved scalar: "true" for `yes`. Fails for null, and for an integer
// that does not fit an int64.
absl::StatusOr<std::string> KeyOfScalar(const Json& scalar);

// Whether this or another YAML 1.1 reader would read `text`, unquoted, as anything but a string.
bool NeedsQuotes(absl::string_view text);

}  // namespace pinnace
