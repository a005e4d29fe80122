#pragma once

#include <cstdint>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_inputs.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_setup.h"

// Turns a pod's spec into the runtime's configs. The pod must have passed WhyPodIsUnsupported().
namespace pinnace::kubelet_agent {

// Returns the sandbox's config, without its log directory and cgroup parent.
cri::PodSandboxConfig SandboxConfigOf(const v1::Pod& pod, uint32_t attempt,
                                      absl::string_view node_resolv_conf);

// Returns the container's config, without its mounts and log path.
absl::StatusOr<cri::ContainerConfig> ContainerConfigOf(const v1::Container& container,
                                                       const ContainerLaunch& launch,
                                                       const PodInputs& inputs,
                                                       const KeyValues& variables);

// Returns the mount's subPath, or its subPathExpr expanded. It is empty for the whole volume.
absl::StatusOr<std::string> SubPathOf(const v1::VolumeMount& mount, const KeyValues& variables);

}  // namespace pinnace::kubelet_agent
