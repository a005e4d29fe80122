#pragma once

#include <string>

#include "libs/object/object.h"
#include "pinnace/v1/pod.pb.h"

// The resources that a pod holds while it is resized in place. Its spec then says what it wants,
// and its status what it has.
namespace pinnace {

// Whether to count a request that the node has not granted yet. The scheduler counts it, because it
// must not give that room away. The node itself does not.
enum class UngrantedRequests { kCount, kIgnore };

// Returns the pod's spec with the requests that the pod holds on its node. For each running
// container, a request is the highest of what the container wants, what it is allocated and what is
// in force. An infeasible resize will never be granted, so it never counts.
v1::PodSpec SpecAsHeld(const v1::Pod& pod, UngrantedRequests ungranted);

// Returns a key made of the parts of the pod's status that SpecAsHeld() reads, without parsing the
// pod. The key is empty if the status has none of them.
std::string HeldRequestsKey(const Object& pod);

}  // namespace pinnace
