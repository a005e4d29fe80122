#pragma once

#include <cstdint>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_inputs.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_setup.h"

// A pod's spec, as the runtime is asked for it. The pod must have passed WhyPodIsUnsupported().
namespace pinnace::kubelet_agent {

// All but the log directory and the cgroup parent.
cri::PodSandboxConfig SandboxConfigOf(const v1::Pod& pod, uint32_t attempt,
                                      absl::string_view node_resolv_conf);

// All but the mounts and the log path.
absl::StatusOr<cri::ContainerConfig> ContainerConfigOf(const v1::Container& container,
                                                       const ContainerLaunch& launch,
                                                       const PodInputs& inputs,
                                                       const KeyValues& variables);

// The mount's subPath, or its subPathExpr expanded. Empty for the whole volume.
absl::StatusOr<std::string> SubPathOf(const v1::VolumeMount& mount, const KeyValues& variables);

}  // namespace pinnace::kubelet_agent
