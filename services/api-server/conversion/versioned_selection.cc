#include "services/api-server/conversion/versioned_selection.h"

#include <utility>

#include "libs/object/errors.h"

namespace pinnace::api_server {

absl::StatusOr<VersionedSelection> VersionedSelection::Resolve(const Catalog& catalog,
                                                               Selection& selection) {
  const KindVersion* wanted = catalog.Find(*selection.kind, selection.version);
  if (wanted == nullptr || !wanted->served) {
    return KindNotServedError(*selection.kind, selection.version);
  }
  selection.version = wanted->version;
  absl::StatusOr<FieldSelector> fields = FieldSelector::Parse(*wanted, selection.field_selector);
  if (!fields.ok()) return fields.status();

  VersionedSelection resolved = {.custom = wanted->custom->shared_from_this(), .wanted = wanted};
  if (fields->ReadsCustomContent()) resolved.fields = *std::move(fields);
  return resolved;
}

}  // namespace pinnace::api_server
