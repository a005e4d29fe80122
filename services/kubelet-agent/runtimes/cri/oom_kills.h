#pragma once

#include <functional>
#include <string>

#include "services/kubelet-agent/runtimes/cri/client/cri.h"

// containerd learns of an OOM kill from the container's cgroup. Under the systemd driver, systemd
// may remove the emptied cgroup first, and containerd then reports a plain "Error". The kernel's
// log still names the cgroup, which is named after the container.
namespace pinnace::kubelet_agent {

using KernelLogReader = std::function<std::string()>;

// Returns what dmesg would show, or an empty string if this process may not read it.
std::string ReadKernelLog();

// Sets the reason to "OOMKilled" if the container was killed and the log shows an OOM kill of it.
// The log is read only for a container that was killed for no known reason.
void RecogniseOomKill(const KernelLogReader& read_log, cri::ContainerStatus& status);

}  // namespace pinnace::kubelet_agent
