#pragma once

#include <optional>
#include <string>

#include "pinnace/v1/pod.pb.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/capabilities.h"

namespace pinnace::kubelet_agent {

// Returns why a node with these capabilities must not run the pod, beginning with the field's path,
// or nothing if it may. libs/contracts/unsupported.h lists what no node implements.
std::optional<std::string> WhyPodIsUnsupported(const v1::Pod& pod, Capabilities node);

}  // namespace pinnace::kubelet_agent
