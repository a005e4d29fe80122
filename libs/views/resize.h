#pragma once

#include <string>

#include "libs/object/object.h"
#include "pinnace/v1/pod.pb.h"

// While a pod is resized in place, its spec says what it wants and its status what it has.
namespace pinnace {

// Whether a request that the node has not granted yet counts. It does for the scheduler, which must
// not give that room away, and does not for the node itself.
enum class UngrantedRequests { kCount, kIgnore };

// The pod's spec, with the requests that it holds of its node: for each running container, the most
// of what it wants, what it is allocated and what is in force. An infeasible resize will never be
// granted, so it never counts.
v1::PodSpec SpecAsHeld(const v1::Pod& pod, UngrantedRequests ungranted);

// Equal for two pods if SpecAsHeld() reads the same in their statuses, and empty if it reads
// nothing. It does not parse the pod.
std::string HeldRequestsKey(const Object& pod);

}  // namespace pinnace
