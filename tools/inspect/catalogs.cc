#include "tools/inspect/catalogs.h"

#include <utility>

#include "libs/kinds/built_in.h"
#include "libs/kinds/custom/serve_definition.h"
#include "libs/views/definitions.h"

namespace pinnace::inspect {

Catalog CatalogOf(const ObjectTable& definitions) {
  Catalog catalog = BuiltInCatalog();
  for (const auto& [key, definition] : definitions) {
    if (KindEstablishedBy(ParseWithoutSchemas(definition->bytes())) == nullptr) continue;
    if (SharedCustomKind custom = ServeDefinition(definition)) catalog.Put(std::move(custom));
  }
  return catalog;
}

absl::StatusOr<Catalog> FetchCatalog(local::Connection& cluster) {
  const absl::StatusOr<ListPage> page = cluster.List({.kind = &kinds::kCustomResourceDefinition});
  if (!page.ok()) return page.status();
  ObjectTable definitions;
  for (const ObjectPtr& definition : page->objects) definitions.Put(definition);
  return CatalogOf(definitions);
}

}  // namespace pinnace::inspect
