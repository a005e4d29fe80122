#pragma once

#include <absl/strings/string_view.h>

#include "libs/codec/patch/field_set.h"
#include "libs/schema/schema.h"
#include "libs/text/json.h"

// kubectl's client-side apply remembers the last configuration in an annotation. These functions
// let a user move between client-side and server-side apply without conflicts against their own
// earlier writes.
namespace pinnace {

// The manager of `kubectl apply --server-side`, which is the only manager for which the annotation
// counts.
inline constexpr absl::string_view kKubectlManager = "kubectl";

// Returns the fields in the last-applied annotation of `live` that still have the annotation's
// value.
FieldSet StillAsLastApplied(const Schema& schema, const Json& live);

// If `object` has the annotation, sets it to `configuration`, or removes it if that does not fit.
void RefreshLastApplied(Json& object, const Json& configuration);

}  // namespace pinnace
