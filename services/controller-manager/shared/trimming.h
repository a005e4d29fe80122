#pragma once

#include <cstdint>
#include <optional>

#include <absl/strings/string_view.h>

#include "libs/object/object.h"

namespace pinnace::controller_manager {

// Returns what the controller-manager caches of an object. A built-in one loses its managedFields.
//
// A custom object also loses its labels, annotations and status. Of its content, only the integers
// in the spec are kept, outside lists, since its definition may at any time name one of them as the
// replicas:
//
//   {"spec":{"image":"db","pool":{"size":3},"ports":[80]}}  // {"spec":{"pool":{"size":3}}}
//
// An update that is made from it loses nothing, because the api-server takes only the owners and
// the finalizers from the controller-manager's update of a custom object.
ObjectPtr TrimForCache(ObjectPtr object);

// Returns the integer at a path such as ".spec.replicas" in a custom object, if there is one.
std::optional<int64_t> IntegerInSpec(const Object& custom, absl::string_view path);

}  // namespace pinnace::controller_manager
