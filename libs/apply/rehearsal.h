#pragma once

#include <absl/status/status.h>

#include "libs/client/write.h"
#include "libs/kinds/manifests/manifest.h"

// The dry run of a custom object whose kind, or whose new schema, the same apply brings. An
// api-server would judge it by the definition that it has now, or not at all. So the caller runs
// the rules of the new definition itself, and asks the server only about the namespace:
//
//   if (manifest.awaits_definition) {
//     result = Commit(NamespaceProbeFor(write));
//     if (result.status.ok()) result = Rehearse(manifest, write, stored);
//   }
namespace pinnace {

// Returns the result that `write`, a Write::Apply of the custom object `manifest`, would have.
// `stored` is the object as the cluster has it, in any version, or null if there is none. It runs
// the kind's CEL rules, and calls no conversion webhook.
WriteResult Rehearse(const Manifest& manifest, const Write& write, ObjectPtr stored);

// Returns why the custom object `manifest` could not be created under `key` as it is written, or
// OK. Unlike server-side apply, this names the field of a value that has the wrong type.
absl::Status ValidateAsNew(const Manifest& manifest, const ObjectKey& key);

// Returns a dry run that is refused only if nothing can be created in the namespace of `write`.
// AwaitsPrerequisite() takes its refusal for that of `write`.
Write NamespaceProbeFor(const Write& write);

}  // namespace pinnace
