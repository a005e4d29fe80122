#pragma once

#include <absl/status/status.h>

#include "libs/codec/patch/field_set.h"
#include "libs/schema/schema.h"
#include "libs/text/json.h"

// An object's JSON as server-side apply sees it: a tree in which objects, maps and keyed lists
// branch, and everything else, or anything that the schema calls atomic, is a leaf.
namespace pinnace {

// Fails if an item of a keyed list has none of its keys, or two items have the same keys.
absl::Status CheckListKeys(const Schema& schema, const Json& object);

// Returns what applying `object` claims: its leaves, its list items and its empty objects.
FieldSet FieldsOf(const Schema& schema, const Json& object);

// Returns `fields` with each path that leads into an atomic value cut short at that value.
FieldSet WithAtomicValuesWhole(const Schema& schema, const FieldSet& fields);

// The difference between two versions of an object. A branch that appears or disappears is listed
// together with everything beneath it.
struct FieldChanges {
  FieldSet set;  // The fields that were added, or given another value.
  FieldSet removed;
};
FieldChanges CompareFields(const Schema& schema, const Json& before, const Json& after);

// Lays `applied`, which has passed CheckListKeys(), over `live`.
void MergeFields(const Schema& schema, Json& live, const Json& applied);

// Removes each of `fields` with all that is beneath it. A branch that this empties becomes null.
void RemoveFields(const Schema& schema, Json& object, const FieldSet& fields);

}  // namespace pinnace
