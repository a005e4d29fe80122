#pragma once

#include <optional>

#include <absl/status/statusor.h>

#include "services/kubelet-agent/runtimes/cri/pod_setup/atomic_folder.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_inputs.h"

// The files of the volumes that show API objects.
namespace pinnace::kubelet_agent {

// A configMap, secret or downwardAPI volume is a projected one with a single source. Nothing for
// the other types.
std::optional<v1::ProjectedVolumeSource> AsProjected(const v1::VolumeSource& volume);

// Where two sources give one path, the later wins. With an fsGroup, that group may read each file.
absl::StatusOr<FolderContent> ProjectFiles(const v1::ProjectedVolumeSource& volume,
                                           const PodInputs& inputs);

}  // namespace pinnace::kubelet_agent
