#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "libs/codec/patch/managed_write.h"
#include "libs/codec/patch/ownership.h"
#include "libs/schema/schema.h"
#include "libs/text/json.h"

// Server-side apply and the tracking of ordinary writes, on JSON and a Schema alone.
//
// An ordinary write takes over the fields that it changes. An apply owns exactly the fields that it
// names. It is refused if it would change a field that another manager owns, and a field that it
// stops naming is removed unless another manager owns it too.
//
// The objects here hold no managedFields: those are in the Ownership. For an object that does not
// exist yet, `before` is the kind's empty object.
namespace pinnace {

// Updates `ownership` for an ordinary write that turns `before` into `after`.
void TrackUpdate(const ManagedKind& kind, const Json& before, const Json& after,
                 const ManagedWrite& write, Ownership& ownership);

// Checks that `configuration` can be applied to an object of `schema`. `check_values` says whether
// its fields and their types fit the schema.
//
// Errors: 400 for the wrong apiVersion or kind, or a configuration that sets managedFields; and, as
// in Kubernetes, 500 if `check_values` fails or two items of a list have the same key.
absl::Status CheckConfiguration(const Schema& schema, const Json& configuration,
                                absl::FunctionRef<absl::Status()> check_values);

// Returns `before` with a checked `configuration` merged into it, and updates `ownership`. For a
// write to the scale, `configuration` is a Scale.
//
// The error is 409, with a FieldManagerConflict cause for each field in conflict. `ownership` must
// then be discarded.
absl::StatusOr<Json> ApplyConfiguration(const ManagedKind& kind, const Json& before,
                                        const Json& configuration, const ManagedWrite& write,
                                        const ApplyOptions& options, Ownership& ownership);

}  // namespace pinnace
