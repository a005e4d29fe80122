#pragma once

#include <string>

#include <absl/strings/string_view.h>
#include <absl/types/span.h>

#include "libs/schema/schema.h"
#include "libs/text/json.h"

// Guesses what the author of a manifest meant. Each AdviseOn function returns a short instruction,
// or an empty string when it has no good guess.
namespace pinnace {

// An object on the way from the root of a document to a problem.
struct FieldScope {
  const Schema* schema;
  const boost::json::object* members;
  absl::string_view name;  // The field that holds the object, or the kind for the root.
};

// Whether `key` is the `kind` or the `apiVersion` of an object whose schema has those.
bool IsTypeMeta(const Schema& schema, absl::string_view key);

// Advises on a key that the last of `scopes` has no field for. The guesses are, in order: a
// character pasted from a web page, the wrong case, a block indented too little or too far, a
// misspelling, and a level that was left out.
std::string AdviseOnUnknownField(absl::Span<const FieldScope> scopes, absl::string_view key);

// Advises on a value of the wrong type. `field` is the schema of the whole field, of which `value`
// may be one item.
std::string AdviseOnWrongType(const Schema& field, const Json& value);

// Advises on a value that is not the list or the map that `collection` calls for.
std::string AdviseOnWrongShape(const Schema& collection, const Json& value);

// Advises on an entry that holds a block, in a map of scalars. `scope` is the object with the map.
std::string AdviseOnBlockInMap(const FieldScope& scope, const FieldSchema& map,
                               absl::string_view key);

// Returns words for a value, such as "the boolean true" or "a list". Long text is cut short.
std::string DescribeValue(const Json& value);

}  // namespace pinnace
