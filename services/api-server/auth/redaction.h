#pragma once

#include <absl/status/statusor.h>

#include "libs/client/identity.h"
#include "libs/client/write.h"
#include "libs/object/object.h"

// The controller-manager collects garbage of every kind, but has no use for what a Secret or a
// ConfigMap holds. So it is shown only an outline of one, and may change only its owners and
// finalizers.
namespace pinnace::api_server {

bool SeesOnlyOutline(const Identity& caller, const Kind& kind);

// Leaves alone an object that the caller may see whole, and null. An outline is the metadata less
// the annotations, where `kubectl apply` keeps a copy of the data, and less managedFields.
void ReduceToOutline(const Identity& caller, ObjectPtr& object);

// Turns a write of an outline into one of the whole object. `current` may be null.
absl::StatusOr<Write> WriteOfWholeObject(Write write, const ObjectPtr& current);

}  // namespace pinnace::api_server
