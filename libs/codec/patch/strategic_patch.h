#pragma once

#include <absl/status/statusor.h>

#include "libs/schema/schema.h"
#include "libs/text/json.h"

namespace pinnace {

// Lays a strategic merge patch over `document`, an object of `schema`. It is a merge patch, except
// that a list with the `merge` strategy is merged too: objects by their merge key, scalars as a
// set. Items come out in the patch's order; an item that the patch does not mention stays ahead of
// the items that it preceded. These directives are understood:
//
//   "$patch": "replace"                    the enclosing object or list replaces the old one
//   "$patch": "delete"                     the enclosing object is emptied, or the item removed
//   "$retainKeys": [NAME...]               the object's other members are removed
//   "$deleteFromPrimitiveList/LIST": [...] those scalars are removed from LIST
//   "$setElementOrder/LIST": [...]         the order of LIST's items
//
// Errors have Kubernetes' codes: 400 for a patch that is not an object, a misspelt directive, a
// member missing from $retainKeys or nesting past 1,000 levels; 422 for a patch that merges into
// the same items over and over (past a million values); and 500 for the rest, such as an unknown
// directive or a missing merge key.
absl::StatusOr<Json> ApplyStrategicPatch(const Schema& schema, Json document, const Json& patch);

}  // namespace pinnace
