#pragma once

#include <optional>
#include <string>

#include <absl/strings/string_view.h>

#include "libs/object/object.h"
#include "pinnace/v1/node.pb.h"

namespace pinnace {

// Neither of these parses the whole node.
std::optional<v1::NodeCondition> ReadyConditionOf(const Object& node);
bool IsNodeReady(const Object& node);

// Whether it is Ready, and the taints that say otherwise have been taken off.
bool TakesPods(const Object& node);

absl::string_view PodCidrOf(const Object& node);
absl::string_view KubeletVersionOf(const Object& node);
// The port on which the node's agent listens, or 0 if it has not published one.
int KubeletPortOf(const Object& node);

// Each of these is a serialised NodeStatus that has only that field of the node's status.
std::string OnlyAllocatableOf(const Object& node);
std::string OnlyImagesOf(const Object& node);

// The node without status.images and status.nodeInfo, which are most of its bytes.
ObjectPtr WithoutImagesAndNodeInfo(const Object& node);

}  // namespace pinnace
