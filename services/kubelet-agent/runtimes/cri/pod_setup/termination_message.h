#pragma once

#include <filesystem>
#include <string>

#include "pinnace/v1/pod.pb.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"

namespace pinnace::kubelet_agent {

// Returns the end of what the container wrote in `file`. If it failed without writing there, and
// its policy is FallbackToLogsOnError, returns the end of its log. A pod's containers share 12 KiB,
// and each gets at most 4 KiB.
std::string ReadTerminationMessage(const v1::PodSpec& spec, const v1::Container& container,
                                   const cri::ContainerStatus& status,
                                   const std::filesystem::path& file);

}  // namespace pinnace::kubelet_agent
