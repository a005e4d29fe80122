#pragma once

#include <optional>
#include <string>

#include "pinnace/v1/pod.pb.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"

// A container's AppArmor profile is its own or else its pod's. The api-server has already copied
// any deprecated AppArmor annotation to the container's securityContext.appArmorProfile.
namespace pinnace::kubelet_agent {

// Returns nothing if the spec asks for no profile. The runtime then uses its default, if the node
// has AppArmor.
std::optional<cri::SecurityProfile> AppArmorProfileOf(const v1::PodSpec& spec,
                                                      const v1::Container& container);

// Returns why a node without AppArmor must not run the pod, if a container asks to be confined.
std::optional<std::string> WhyPodNeedsAppArmor(const v1::PodSpec& spec);

}  // namespace pinnace::kubelet_agent
