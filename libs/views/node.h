#pragma once

#include <optional>
#include <string>

#include <absl/strings/string_view.h>

#include "libs/object/object.h"
#include "pinnace/v1/node.pb.h"

// Parts of a Node, read without parsing the whole of it.
namespace pinnace {

// Returns the node's Ready condition, or nothing if it has none.
std::optional<v1::NodeCondition> ReadyConditionOf(const Object& node);
// Whether the node's Ready condition is True.
bool IsNodeReady(const Object& node);

// Whether the node is Ready, and has neither the not-ready nor the unreachable taint.
bool TakesPods(const Object& node);

absl::string_view PodCidrOf(const Object& node);
absl::string_view KubeletVersionOf(const Object& node);
// Returns the port on which the node's agent listens, or 0 if it has not published one.
int KubeletPortOf(const Object& node);

// These functions return a serialised NodeStatus that has only the named field of the node's
// status.
std::string OnlyAllocatableOf(const Object& node);
std::string OnlyImagesOf(const Object& node);

// Returns the node without status.images and status.nodeInfo, which are most of its bytes.
ObjectPtr WithoutImagesAndNodeInfo(const Object& node);

}  // namespace pinnace
