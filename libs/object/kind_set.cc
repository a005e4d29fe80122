#include "libs/object/kind_set.h"

#include <utility>

namespace pinnace {

KindSet::KindSet(std::vector<const Kind*> kinds) : kinds_(std::move(kinds)) {
  for (const Kind* kind : kinds_) by_qualified_plural_[kind->QualifiedPlural()] = kind;
}

const Kind* KindSet::FindByNumber(int number) const {
  for (const Kind* kind : kinds_) {
    if (kind->number == number) return kind;
  }
  return nullptr;
}

const Kind* KindSet::FindByName(absl::string_view api_version, absl::string_view name) const {
  for (const Kind* kind : kinds_) {
    if (kind->name != name) continue;
    if (kind->custom() ? kind->group == GroupOf(api_version) : kind->ApiVersion() == api_version) {
      return kind;
    }
  }
  return nullptr;
}

const Kind* KindSet::FindByQualifiedPlural(absl::string_view qualified_plural) const {
  const auto found = by_qualified_plural_.find(qualified_plural);
  return found != by_qualified_plural_.end() ? found->second : nullptr;
}

const KindSet& BuiltInKinds() {
  static const auto* const built_in = new KindSet({
#define PINNACE_KIND(number, Name, ...) &kinds::k##Name,
#include "libs/object/built_in_kinds.inc"
#undef PINNACE_KIND
  });
  return *built_in;
}

}  // namespace pinnace
