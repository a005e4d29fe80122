#pragma once

#include "pinnace/v1/pod.pb.h"

// Fills in what a pod's manifest may leave out. Applying the defaults twice changes nothing.
namespace pinnace {

// Fills in the defaults that a pod shares with a pod template.
void DefaultPodSpec(v1::PodSpec& spec);

// Fills in all the defaults of a pod: those of DefaultPodSpec(), and those that a template does not
// get until a pod is made from it.
void DefaultPod(v1::Pod& pod);

}  // namespace pinnace
