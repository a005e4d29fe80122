#pragma once

#include <map>
#include <string>

#include <absl/status/status.h>

#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_folder.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/volumes.h"

namespace pinnace::kubelet_agent {

using NodeVolumes = std::map<std::string, NodeVolume>;  // By name.

// Adds to `config` the container's volumes, the pod's hosts file and a new, empty file for the
// termination message. A volume that is mounted at the path of either file takes its place.
absl::Status AddMounts(const v1::Container& container, const KeyValues& variables,
                       const NodeVolumes& volumes, const PodFolder& folder,
                       cri::ContainerConfig& config);

}  // namespace pinnace::kubelet_agent
