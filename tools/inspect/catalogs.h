#pragma once

#include <absl/status/statusor.h>

#include "libs/catalog/catalog.h"
#include "libs/object/object_table.h"
#include "tools/local/connection.h"

// The catalogs that the tools make for themselves, from a cluster's CustomResourceDefinitions.
namespace pinnace::inspect {

// Returns the built-in kinds, and those of the `definitions` that are established.
Catalog CatalogOf(const ObjectTable& definitions);

// Returns the kinds that a live cluster serves. It lists every definition with its schemas, so call
// it only for a name that is not built in.
absl::StatusOr<Catalog> FetchCatalog(local::Connection& cluster);

}  // namespace pinnace::inspect
