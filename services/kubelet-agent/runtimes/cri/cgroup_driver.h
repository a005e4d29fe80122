#pragma once

#include <string>

#include "services/kubelet-agent/runtimes/cri/client/cri.h"

namespace pinnace {

// The cgroup under which pods go, in the form that containerd's cgroup driver needs: "pods.slice"
// if its default runtime has SystemdCgroup, and else "/pods". `status` is the reply to a verbose
// request, which holds the configuration. CRI's own call for this, RuntimeConfig, is not answered
// before containerd 2.
//
// Limits are set on each container, so a pod needs no group of its own, which the runtime would
// leave behind.
std::string CgroupParentFor(const cri::StatusResponse& status);

}  // namespace pinnace
