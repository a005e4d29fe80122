#pragma once

#include <optional>

#include <absl/status/statusor.h>

#include "services/kubelet-agent/runtimes/cri/pod_setup/atomic_folder.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_inputs.h"

// The files of the volumes that show API objects.
namespace pinnace::kubelet_agent {

// Returns a configMap, secret or downwardAPI volume as a projected one with a single source, and a
// projected volume as it is. Returns nothing for the other types.
std::optional<v1::ProjectedVolumeSource> AsProjected(const v1::VolumeSource& volume);

// Returns the volume's files. Where two sources give one path, the later wins. If the pod has an
// fsGroup, that group may read each file.
absl::StatusOr<FolderContent> ProjectFiles(const v1::ProjectedVolumeSource& volume,
                                           const PodInputs& inputs);

}  // namespace pinnace::kubelet_agent
