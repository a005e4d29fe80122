#pragma once

#include <filesystem>

#include <absl/status/statusor.h>

#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_inputs.h"

namespace pinnace::kubelet_agent {

// A volume that is ready to be mounted in containers.
struct NodeVolume {
  std::filesystem::path path;
  bool read_only = false;  // If true, it is read-only whatever the volumeMount says.
};

// Makes the volume ready, in `folder` if it is the pod's own, or brings it up to date. What
// containers have written in it stays.
//
// A new type of volume needs a case in SetUpVolume() and an entry in libs/contracts/unsupported.cc.
absl::StatusOr<NodeVolume> SetUpVolume(const v1::VolumeSource& volume, const PodInputs& inputs,
                                       const std::filesystem::path& folder);

}  // namespace pinnace::kubelet_agent
