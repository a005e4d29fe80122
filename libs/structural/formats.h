#pragma once

#include <absl/strings/string_view.h>

namespace pinnace {

// A function that says whether a string has some format.
using FormatCheck = bool (*)(absl::string_view text);

// Returns the check of a schema's `format`, whose dashes do not count. Returns null for a format
// that Kubernetes 1.34 ignores, which includes int32, int64, float and double.
//
//   FindFormatCheck("date-time")("2024-01-01T00:00:00Z")  // true
FormatCheck FindFormatCheck(absl::string_view format);

}  // namespace pinnace
