#pragma once

#include <optional>

#include "libs/api/object.h"
#include "pinnace/v1/node.pb.h"

namespace pinnace {

// Neither of these parses the whole node.
std::optional<v1::NodeCondition> ReadyConditionOf(const Object& node);
bool IsNodeReady(const Object& node);

// Whether it is Ready, and the taints that say otherwise have been taken off.
bool TakesPods(const Object& node);

}  // namespace pinnace
