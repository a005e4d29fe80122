#pragma once

#include <absl/status/status.h>

#include "libs/client/client.h"
#include "libs/client/identity.h"
#include "libs/client/write.h"
#include "libs/object/object.h"

// The controller-manager collects garbage of every kind, but has no use for what a Secret or a
// ConfigMap holds. So it is shown such an object redacted, and may change only its owners and
// finalizers.
//
// A redacted object is only its metadata, without managedFields and without the annotations, where
// `kubectl apply` keeps a copy of the data.
//
// The controller-manager may change no more than that in a CustomResourceDefinition, which it is
// shown without its schemas, and in a custom object, which it is shown whole for its replica count.
namespace pinnace::api_server {

// Whether the caller's writes to objects of `kind` must pass through RestoreRedactedFields().
bool ChangesOnlyOwnersAndFinalizers(const Identity& caller, const Kind& kind);

// Replaces `object` by its redacted form, unless it is null or the caller may see all of it.
void RedactFor(const Identity& caller, ObjectPtr& object);

// Wraps the handler of a watch, so that it gets each object as the caller may see it.
WatchHandler RedactingFor(const Identity& caller, WatchHandler handler);

// Turns a write that was made from a redacted object into a write of the whole object. `current` is
// the stored object, or null. Returns Forbidden unless the write is an update or a delete.
absl::Status RestoreRedactedFields(Write& write, const ObjectPtr& current);

}  // namespace pinnace::api_server
