#pragma once

#include "libs/catalog/catalog.h"

// The built-in kinds, as they are served. A program that calls these functions links every kind's
// defaults and validation, which only the api-server and the tools should do.
namespace pinnace {

// Returns the catalog of the kinds of libs/object/built_in_kinds.inc, in that order.
const Catalog& BuiltInCatalog();

// Returns the rules of a built-in kind, in the version in which it is stored.
const KindRules& BuiltInRulesOf(const Kind& kind);

}  // namespace pinnace
