#pragma once

#include <absl/status/statusor.h>

#include "pinnace/v1/pod.pb.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"

// Whom a pod's processes run as, and what they may do. libs/contracts/unsupported.cc keeps out
// what is not handled here.
namespace pinnace::kubelet_agent {

cri::LinuxSandboxSecurityContext SandboxSecurityOf(const v1::PodSpec& spec);

// Returns the container's security context. Its own settings override the pod's, and those override
// the image's. Fails if runAsNonRoot cannot be shown to hold.
absl::StatusOr<cri::LinuxContainerSecurityContext> ContainerSecurityOf(
    const v1::PodSpec& spec, const v1::Container& container, const cri::Image& image);

}  // namespace pinnace::kubelet_agent
