#pragma once

#include "pinnace/v1/node.pb.h"

namespace pinnace {

// The node that a cluster gets as its `number`th, counting from 1: "node-N", in zone-a, zone-b or
// zone-c by turns. Its agent adds the size and the other labels.
v1::Node NumberedNode(int number);

}  // namespace pinnace
