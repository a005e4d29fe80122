#pragma once

#include <absl/strings/string_view.h>

#include "libs/codec/patch/field_set.h"
#include "libs/schema/schema.h"
#include "libs/text/json.h"

// kubectl's client-side apply remembers the last configuration in an annotation. These let a user
// move between that and server-side apply without conflicts against their own earlier writes.
namespace pinnace {

// The manager of `kubectl apply --server-side`, which alone gets this treatment.
inline constexpr absl::string_view kKubectlManager = "kubectl";

// The fields in the annotation that still have the value that it gives them.
FieldSet StillAsLastApplied(const Schema& schema, const Json& live);

// If `object` has the annotation, sets it to `configuration`, or removes it if that does not fit.
void RefreshLastApplied(Json& object, const Json& configuration);

}  // namespace pinnace
