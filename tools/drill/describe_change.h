#pragma once

#include <optional>
#include <string>

#include "libs/object/object.h"

namespace pinnace::drill {

// Returns the timeline's line for a change of a pod or a node, such as "pod/web-x7k2p is placed on
// node-2", or nothing if the change is not worth a line. `before` is null for a new object, and
// `after` for a removed one.
std::optional<std::string> DescribeChange(const ObjectPtr& before, const ObjectPtr& after);

}  // namespace pinnace::drill
