#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/text/json.h"

namespace pinnace {

struct JsonPathStep;

// The JSONPath of a printer column, in the dialect of client-go and without the braces: fields,
// escaped dots, indexes, slices, unions, wildcards, recursive descent and filters.
//
//   absl::StatusOr<JsonPath> path =
//   JsonPath::Parse(".status.conditions[?(@.type=='Ready')].status"); path->First(object)  //
//   "True"
//
// A JsonPath is immutable and cheap to copy.
class JsonPath {
 public:
  static constexpr size_t kMaxBytes = 4096;

  static absl::StatusOr<JsonPath> Parse(absl::string_view text);

  // Returns the first value that the path selects in `root`. Returns null if it selects none, or
  // if it cannot be followed, as when an index is out of range.
  const Json* First(const Json& root) const;

 private:
  std::shared_ptr<const std::vector<JsonPathStep>> steps_;
};

}  // namespace pinnace
