#pragma once

#include <string>

#include "services/kubelet-agent/runtimes/cri/client/cri.h"

namespace pinnace::kubelet_agent {

inline constexpr char kCgroupfsPodsParent[] = "/pods";
inline constexpr char kSystemdPodsParent[] = "pods.slice";

// Returns the cgroup under which pods go, in the form that containerd's cgroup driver needs. The
// driver is systemd if the default runtime has SystemdCgroup. `status` is the reply to a verbose
// request, which holds the configuration. CRI's own call for this, RuntimeConfig, is not answered
// before containerd 2.
//
// Limits are set on each container, so a pod needs no group of its own, which the runtime would
// leave behind.
std::string CgroupParentFor(const cri::StatusResponse& status);

}  // namespace pinnace::kubelet_agent
