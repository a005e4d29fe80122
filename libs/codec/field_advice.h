#pragma once

#include <string>

#include <absl/strings/string_view.h>
#include <absl/types/span.h>

#include "libs/schema/schema.h"
#include "libs/text/json.h"

// Guesses what the author of a manifest meant. Each function gives a short instruction, or nothing
// when there is no good guess.
namespace pinnace {

// An object on the way from the root of a document to a problem.
struct FieldScope {
  const Schema* schema;
  const boost::json::object* members;
  absl::string_view name;  // The field that holds it, or the kind for the root.
};

// For a key that the last of `scopes` does not have. In order of likelihood: a character pasted
// from a web page, the wrong case, a block indented too little or too far, a misspelling, and a
// level that was left out.
std::string AdviseOnUnknownField(absl::Span<const FieldScope> scopes, absl::string_view key);

// For a value that is not of the field's type.
std::string AdviseOnWrongType(const FieldSchema& field, const Json& value);

// For a value that is not the list or map that the field is.
std::string AdviseOnWrongShape(const FieldSchema& field, const Json& value);

// For an entry of a map of scalars that holds a block; `scope` is where the map is.
std::string AdviseOnBlockInMap(const FieldScope& scope, const FieldSchema& map,
                               absl::string_view key);

// For text that is not a quantity.
std::string AdviseOnQuantity(absl::string_view text);

// "the boolean true", "a list"; long text is cut short.
std::string DescribeValue(const Json& value);

}  // namespace pinnace
