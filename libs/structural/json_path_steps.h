#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/text/json.h"

namespace pinnace {

// One step of a parsed JSONPath, which turns a list of values into another.
struct JsonPathStep {
  enum class Type {
    kField,     // .name
    kWildcard,  // .*
    kDescent,   // ..
    kIndex,     // [1]
    kSlice,     // [1:5:2] or [*]
    kUnion,     // [0,2] or ['a','b']
    kFilter,    // [?(@.type=="Ready")]
    kLiteral,   // "Ready", 5 or true
  };
  using Steps = std::vector<JsonPathStep>;

  Type type = Type::kField;
  // A field's name, or a filter's operator, which is empty if the filter tests for existence.
  std::string text;
  Json literal;
  int64_t start = 0;  // A negative start or end counts from the end of the list.
  std::optional<int64_t> end;
  int64_t stride = 1;
  std::vector<Steps> operands;  // The alternatives of a union, or the sides of a filter.
};

absl::StatusOr<JsonPathStep::Steps> ParseJsonPathSteps(absl::string_view text);

}  // namespace pinnace
