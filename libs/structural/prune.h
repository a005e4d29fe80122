#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "libs/object/field_errors.h"
#include "libs/structural/structural_schema.h"
#include "libs/text/json.h"

namespace pinnace {

inline constexpr size_t kMaxUnknownPathBytes = size_t{32} * 1024;

// Removes from a custom object what its schema does not keep, and returns whether it changed:
//   - members that the schema does not name, whose paths, such as "spec.ports[0].colour", are
//     appended to `unknown_paths` in sorted order, until they take kMaxUnknownPathBytes;
//   - null members that are not nullable and have no default;
//   - whatever is not ObjectMeta in the metadata of an embedded resource.
// The root's apiVersion, kind and metadata are left alone.
//
// An embedded resource whose apiVersion, kind or metadata has the wrong type is reported to
// `malformed`, and a write should then fail as a bad request. A read passes null, and the
// malformed fields are dropped.
bool Prune(Json& object, const StructuralSchema& root,
           std::vector<std::string>* unknown_paths = nullptr, FieldErrors* malformed = nullptr);

// Prunes the `default` of a schema, or the result of an apply, in the same way, but keeps its
// nulls. Returns whether it had unknown fields outside of metadata. `path` is that of the value.
bool PruneKeepingNulls(Json& value, const StructuralSchema& schema, bool is_root,
                       const FieldPath& path, FieldErrors& malformed);

}  // namespace pinnace
