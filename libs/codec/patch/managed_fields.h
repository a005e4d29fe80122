#pragma once

#include <absl/status/statusor.h>

#include "libs/catalog/kind_version.h"
#include "libs/codec/patch/managed_write.h"
#include "libs/object/kind.h"
#include "libs/text/json.h"

// Keeps metadata.managedFields, the record of who owns which field, in objects that are messages.
// field_manager.h has the rules.
//
// A write with no manager skips field management, so an entry may name fields that have since
// changed or gone.
namespace pinnace {

// Sets metadata.managedFields in `object`, which a create (`live` is null), an update or a patch is
// about to store. Call it after defaulting and before admission. Both messages are of the kind,
// also for a write to the scale.
//
// Entries that the writer put in `object` replace the live ones if they are well formed, and `[{}]`
// clears them; a subresource can do neither. An object with no entries stays untracked until it is
// applied. A write that changes no field leaves the entries as they were, times included.
void RecordUpdate(const KindVersion& served, const Message* live, Message& object,
                  const ManagedWrite& write);

// Server-side apply: merges `configuration` into `live` (null if the object does not exist) and
// returns the whole object, with its new metadata.managedFields. Decode, default, validate and
// store it like the result of a patch, but without RecordUpdate(). For the scale, `configuration`
// is a Scale, and `live` and the result are of the kind.
//
// Errors: 409 with a FieldManagerConflict cause for each field in conflict; 400 for the wrong
// apiVersion or kind, or a configuration that sets managedFields; and, as in Kubernetes, 500 for
// one that does not fit the schema (an unknown field, a wrong type, two list items with one key).
absl::StatusOr<Json> ServerSideApply(const KindVersion& served, const Message* live,
                                     const Json& configuration, const ManagedWrite& write,
                                     const ApplyOptions& options = {});

}  // namespace pinnace
