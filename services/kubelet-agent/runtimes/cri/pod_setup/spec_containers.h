#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "pinnace/v1/pod.pb.h"

// Looks through a pod's init containers and ordinary containers together, in that order.
namespace pinnace::kubelet_agent {

// Returns the container with this name, or null if there is none.
const v1::Container* ContainerNamed(const v1::PodSpec& spec, absl::string_view name);

struct ContainerWithPath {
  std::string path;  // Such as "spec.initContainers[0]".
  const v1::Container* container = nullptr;
};

// Returns every container, with the field path by which a message names it.
std::vector<ContainerWithPath> ContainersWithPaths(const v1::PodSpec& spec);

}  // namespace pinnace::kubelet_agent
