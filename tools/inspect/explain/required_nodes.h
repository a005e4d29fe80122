#pragma once

#include "pinnace/v1/pod.pb.h"

namespace pinnace::inspect {

// Narrows the pod's required node affinity to the nodes that also meet `nodes`. A selector with no
// term changes nothing.
void RequireNodes(const v1::NodeSelector& nodes, v1::PodSpec& pod);

}  // namespace pinnace::inspect
