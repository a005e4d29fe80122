#pragma once

#include <absl/status/statusor.h>

#include "libs/catalog/catalog.h"
#include "libs/catalog/field_selector.h"
#include "libs/client/client.h"

namespace pinnace::api_server {

// What the store leaves undone for a user's selection of a custom kind: showing each object in the
// selection's version, and then selecting by its content.
struct VersionedSelection {
  // Also gives `selection` its version, if it names none, so that the version cannot change during
  // a watch. Fails if that is not served, or the field selector is not valid in it.
  static absl::StatusOr<VersionedSelection> Resolve(const Catalog& catalog, Selection& selection);

  SharedCustomKind custom;  // Keeps `wanted` and `fields` valid.
  const KindVersion* wanted = nullptr;
  FieldSelector fields;  // Empty if the store has applied the selector itself.
};

}  // namespace pinnace::api_server
