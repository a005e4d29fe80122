#pragma once

#include "libs/object/field_errors.h"
#include "libs/structural/structural_schema.h"
#include "libs/text/json.h"

// The validation of a custom object against its schema, short of the CEL rules.
//
//   ValidateValue(object, old, root, errors);
//   if (!BlocksRules(errors)) ...  // Evaluate the rules.
//
// An update is ratcheted: an error in a value that the update leaves unchanged is not reported.
// Values are paired by name in an object and by key in a list of type map. The items of any other
// list count as unchanged only if the whole list is.
namespace pinnace {

// Validates a pruned and defaulted object. `old` is the stored object, or null on a create. Both
// have apiVersion, kind, and metadata with at least the name and the generateName.
void ValidateValue(const Json& object, const Json* old, const StructuralSchema& root,
                   FieldErrors& errors);

// Validates a write to the status subresource. `object` and `old` are whole objects.
void ValidateStatusValue(const Json& object, const Json& old, const StructuralSchema& root,
                         FieldErrors& errors);

// Whether `errors` has one after which Kubernetes evaluates no CEL rule: a wrong type, a missing
// or unsupported value, or one that is too long or has too many items.
bool BlocksRules(const FieldErrors& errors);

}  // namespace pinnace
