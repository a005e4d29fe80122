#pragma once

#include "libs/codec/patch/managed_fields.h"
#include "services/api-server/registry/write_context.h"

namespace pinnace::api_server {

ManagedWrite ManagedWriteOf(const WriteContext& context, Subresource subresource);

// Brings the managedFields of `object` up to date, if the write names a manager. One that names
// none keeps the entries of `old`, which is null for a new object.
void RecordOwnership(const WriteContext& context, Subresource subresource, const Message* old,
                     Message& object);

// Whether `object` differs from what is stored only in the times of its managedFields. That happens
// when admission puts back what an apply took away, and is no change. It spoils `object`.
bool OnlyRestamps(Message& object, const Object& stored);

}  // namespace pinnace::api_server
