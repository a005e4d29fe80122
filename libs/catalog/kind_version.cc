#include "libs/catalog/kind_version.h"

#include <absl/algorithm/container.h>

namespace pinnace {

SchemaSource StoredSchemaOf(const Kind& kind) {
  return [&kind]() -> const Schema& { return SchemaOf(kind); };
}

bool SubresourceRow::HasVerb(absl::string_view verb) const {
  return absl::c_linear_search(verbs, verb);
}

const SubresourceRow* KindVersion::FindSubresource(absl::string_view name) const {
  for (const SubresourceRow& subresource : subresources) {
    if (subresource.name == name) return &subresource;
  }
  return nullptr;
}

}  // namespace pinnace
