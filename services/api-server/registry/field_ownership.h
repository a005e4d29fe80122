#pragma once

#include "libs/codec/patch/managed_fields.h"
#include "services/api-server/registry/write_context.h"

namespace pinnace {

ManagedWrite ManagedWriteOf(const WriteContext& context, Subresource subresource);

// Brings the managedFields of `object` up to date, if the write names a manager. One that names
// none keeps the entries of `old`, which is null for a new object.
void RecordOwnership(const WriteContext& context, Subresource subresource, const Message* old,
                     Message& object);

}  // namespace pinnace
