#pragma once

#include "libs/catalog/custom_kind.h"
#include "libs/object/object.h"

namespace pinnace {

// Returns the custom kind that a valid CustomResourceDefinition describes, for a Catalog. Returns
// null if a built-in kind has the same plural and group.
//
//   if (SharedCustomKind custom = ServeDefinition(definition)) catalog.Put(std::move(custom));
//
// The kind has the names that the definition's status accepts, or those of its spec if it has no
// status yet, as in a file. The call is quick however large the definition is: a version's schema
// is read, and its rules are compiled, when they are first used.
SharedCustomKind ServeDefinition(ObjectPtr definition);

}  // namespace pinnace
