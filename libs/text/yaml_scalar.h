#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/text/json.h"

// libyaml leaves scalars as text. This gives them the types that Kubernetes' YAML library does.
namespace pinnace {

enum class YamlTag : unsigned char {
  kNone,  // Plain text, typed by its looks.
  kString,
  kNull,
  kBool,
  kInt,
  kFloat,
  kBinary,
  kMerge,
};

// `tag` is as libyaml gives it, and may be null. One that is not known means a string.
YamlTag TagOfScalar(const char* tag, bool plain);

// The result may be infinite or not a number, and a whole float is still a double.
absl::StatusOr<Json> ResolveScalar(absl::string_view text, YamlTag tag);

// The JSON key for a resolved scalar: "true" for `yes`. Null has none.
absl::StatusOr<std::string> KeyOfScalar(const Json& scalar);

// Whether this or another YAML 1.1 reader would take the bare text for something else.
bool NeedsQuotes(absl::string_view text);

}  // namespace pinnace
