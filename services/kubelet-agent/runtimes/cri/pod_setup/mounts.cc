#include "services/kubelet-agent/runtimes/cri/pod_setup/mounts.h"

#include <system_error>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/node_files.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/runtime_config.h"

namespace pinnace::kubelet_agent {
namespace {

// Returns the path in absolute and normal form, with no slash at its end.
std::filesystem::path PathInContainer(const std::string& written) {
  const std::filesystem::path path = (std::filesystem::path("/") / written).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

absl::Status AddVolumeMount(const v1::VolumeMount& asked, const KeyValues& variables,
                            const NodeVolumes& volumes,
                            const std::filesystem::path& sub_path_target, cri::Mount& mount) {
  const auto volume = volumes.find(asked.name());
  if (volume == volumes.end()) return absl::NotFoundError("the pod has no such volume");
  mount.set_container_path(PathInContainer(asked.mount_path()).string());
  mount.set_readonly(asked.read_only() || volume->second.read_only);
  if (asked.mount_propagation() == "HostToContainer") {
    mount.set_propagation(cri::PROPAGATION_HOST_TO_CONTAINER);
  }
  const absl::StatusOr<std::string> sub_path = SubPathOf(asked, variables);
  if (!sub_path.ok()) return sub_path.status();
  if (sub_path->empty()) {
    mount.set_host_path(volume->second.path.string());
    return absl::OkStatus();
  }
  mount.set_host_path(sub_path_target.string());
  const absl::Status bound = BindSubPath(volume->second.path, *sub_path, sub_path_target);
  if (!bound.ok()) return {bound.code(), absl::StrCat("subPath: ", bound.message())};
  return absl::OkStatus();
}

// Makes the mount point for `inner`, if that lies within the read-only volume `outer`, where the
// runtime cannot make it. Only the agent writes in such a volume, so its paths can be trusted.
absl::Status MakeMountPoint(const cri::Mount& outer, const cri::Mount& inner) {
  const std::filesystem::path within =
      std::filesystem::path(inner.container_path()).lexically_relative(outer.container_path());
  if (within.empty() || within == "." || within.native().starts_with("..")) return absl::OkStatus();
  const std::filesystem::path volume = outer.host_path();
  std::error_code ignored;
  if (std::filesystem::is_symlink(volume / *within.begin(), ignored)) return absl::OkStatus();
  const std::filesystem::path point = volume / within;
  if (std::filesystem::is_directory(inner.host_path(), ignored)) return MakeFolder(point, 0755);
  const absl::Status made = MakeFolder(point.parent_path(), 0755);
  return made.ok() ? MakeFile(point, 0644) : made;
}

// Mounts the node's `file` at `at` in the container, unless something else is mounted there.
void MountUnlessTaken(const std::filesystem::path& file, const std::string& at,
                      cri::ContainerConfig& config) {
  const std::string path = PathInContainer(at);
  const auto takes = [&](const cri::Mount& mount) { return mount.container_path() == path; };
  if (absl::c_any_of(config.mounts(), takes)) return;
  cri::Mount& mount = *config.add_mounts();
  mount.set_container_path(path);
  mount.set_host_path(file.string());
}

}  // namespace

absl::Status AddMounts(const v1::Container& container, const KeyValues& variables,
                       const NodeVolumes& volumes, const PodFolder& folder,
                       cri::ContainerConfig& config) {
  for (int i = 0; i < container.volume_mounts_size(); ++i) {
    const v1::VolumeMount& asked = container.volume_mounts(i);
    const absl::Status added = AddVolumeMount(
        asked, variables, volumes, folder.SubPath(container.name(), i), *config.add_mounts());
    if (added.ok()) continue;
    return {added.code(), absl::StrCat("volumeMounts[", i, "] of ", QuotedExcerpt(asked.name()),
                                       ": ", added.message())};
  }

  absl::Status status;
  MountUnlessTaken(folder.hosts(), "/etc/hosts", config);
  if (!container.termination_message_path().empty()) {
    const auto file = folder.TerminationLog(container.name(), config.metadata().attempt());
    status = MakeFile(file, 0666);
    MountUnlessTaken(file, container.termination_message_path(), config);
  }

  for (const auto& [name, volume] : volumes) {
    if (!volume.read_only) continue;
    for (const cri::Mount& outer : config.mounts()) {
      if (outer.host_path() != volume.path.native()) continue;
      for (const cri::Mount& inner : config.mounts()) status.Update(MakeMountPoint(outer, inner));
    }
  }
  return status;
}

}  // namespace pinnace::kubelet_agent
