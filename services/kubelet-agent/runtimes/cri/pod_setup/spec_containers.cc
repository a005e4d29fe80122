#include "services/kubelet-agent/runtimes/cri/pod_setup/spec_containers.h"

#include <absl/strings/str_cat.h>

namespace pinnace::kubelet_agent {

const v1::Container* ContainerNamed(const v1::PodSpec& spec, absl::string_view name) {
  for (const auto* containers : {&spec.init_containers(), &spec.containers()}) {
    for (const v1::Container& container : *containers) {
      if (container.name() == name) return &container;
    }
  }
  return nullptr;
}

std::vector<ContainerWithPath> ContainersWithPaths(const v1::PodSpec& spec) {
  std::vector<ContainerWithPath> containers;
  for (int i = 0; i < spec.init_containers_size(); ++i) {
    containers.push_back({absl::StrCat("spec.initContainers[", i, "]"), &spec.init_containers(i)});
  }
  for (int i = 0; i < spec.containers_size(); ++i) {
    containers.push_back({absl::StrCat("spec.containers[", i, "]"), &spec.containers(i)});
  }
  return containers;
}

}  // namespace pinnace::kubelet_agent
