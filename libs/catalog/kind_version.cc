#include "libs/catalog/kind_version.h"

namespace pinnace {

SchemaSource StoredSchemaOf(const Kind& kind) {
  return [&kind]() -> const Schema& { return SchemaOf(kind); };
}

const SubresourceRow* KindVersion::FindSubresource(absl::string_view name) const {
  for (const SubresourceRow& subresource : subresources) {
    if (subresource.name == name) return &subresource;
  }
  return nullptr;
}

}  // namespace pinnace
