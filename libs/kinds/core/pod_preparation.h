#pragma once

#include "pinnace/v1/pod.pb.h"

// What PrepareForCreate and PrepareForUpdate change in the spec of a pod or a template.
namespace pinnace {

// Removes the fields whose feature gates are off in Kubernetes 1.34, as Kubernetes does before it
// stores an object.
void DropDisabledFields(v1::PodSpec& spec);

// In a new pod, copies each container's deprecated AppArmor annotation to the container's
// securityContext.appArmorProfile.
void CopyAppArmorAnnotationsToFields(v1::Pod& pod);

// Turns each of a new pod's matchLabelKeys and mismatchLabelKeys into a requirement on the value of
// the pod's own label. It must be called only once for a pod.
void MergeLabelKeys(v1::Pod& pod);

}  // namespace pinnace
