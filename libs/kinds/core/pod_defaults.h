#pragma once

#include "pinnace/v1/pod.pb.h"

// Fills in what a manifest may leave out. Applying any of these twice changes nothing.
namespace pinnace {

// The defaults that a pod shares with a template.
void DefaultPodSpec(v1::PodSpec& spec);

// Those, and the ones that a template gets only when a pod is made from it.
void DefaultPod(v1::Pod& pod);

// Removes the fields whose feature gates are off in Kubernetes 1.34, as it does before it stores.
void DropGatedFields(v1::PodSpec& spec);

// Copies a container's AppArmor annotation to the field that replaced it. For a new pod.
void AdoptAppArmorAnnotations(v1::Pod& pod);

// Turns each matchLabelKeys and mismatchLabelKeys into requirements on the pod's own values. For a
// new pod, once.
void MergeLabelKeys(v1::Pod& pod);

}  // namespace pinnace
