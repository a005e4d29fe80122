#include "libs/kinds/built_in.h"

namespace pinnace {

// Each kind's file of rules, in the folder of its API group, defines one of these functions.
#define PINNACE_KIND(number, Name, ...) KindVersion Serve##Name();
#include "libs/object/built_in_kinds.inc"
#undef PINNACE_KIND

const Catalog& BuiltInCatalog() {
  static const auto* const catalog = new Catalog({
#define PINNACE_KIND(number, Name, ...) Serve##Name(),
#include "libs/object/built_in_kinds.inc"
#undef PINNACE_KIND
  });
  return *catalog;
}

const KindRules& BuiltInRulesOf(const Kind& kind) {
  return BuiltInCatalog().StorageVersionOf(kind).rules;
}

}  // namespace pinnace
