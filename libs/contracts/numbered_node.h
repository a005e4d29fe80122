#pragma once

#include "pinnace/v1/node.pb.h"

namespace pinnace {

// Returns the Node that a cluster gets as its `number`th, counting from 1. It is named "node-N",
// and is in zone-a, zone-b or zone-c in rotation. The node's agent adds its size and its other
// labels.
v1::Node NumberedNode(int number);

}  // namespace pinnace
