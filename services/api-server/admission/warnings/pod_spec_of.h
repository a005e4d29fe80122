#pragma once

#include "libs/object/kind.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace::api_server {

// Returns the pod template of a workload, or null if `object` is of another kind.
const v1::PodTemplateSpec* PodTemplateIn(const Message& object);

// A PodSpec, and the path of the field that holds it.
struct LocatedPodSpec {
  const v1::PodSpec* spec = nullptr;
  const char* path = "";
};

// Returns the spec of a pod, or of the pods that a workload makes. For any other kind it is null.
LocatedPodSpec PodSpecOf(const Message& object);

}  // namespace pinnace::api_server
