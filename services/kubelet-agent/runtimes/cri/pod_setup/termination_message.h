#pragma once

#include <filesystem>
#include <string>

#include "pinnace/v1/pod.pb.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"

namespace pinnace::kubelet_agent {

// The end of what the container wrote in `file`, or, if it failed in silence and its policy says
// so, of its log. A pod's containers share 12 KiB, and one gets at most 4 KiB.
std::string ReadTerminationMessage(const v1::PodSpec& spec, const v1::Container& container,
                                   const cri::ContainerStatus& status,
                                   const std::filesystem::path& file);

}  // namespace pinnace::kubelet_agent
