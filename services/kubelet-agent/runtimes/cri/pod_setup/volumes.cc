#include "services/kubelet-agent/runtimes/cri/pod_setup/volumes.h"

#include <sys/stat.h>
#include <unistd.h>

#include <optional>
#include <system_error>

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/quantity.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/node_files.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/projection.h"

namespace pinnace::kubelet_agent {
namespace {

// Returns the least of the volume's sizeLimit, the pod's memory limit and the node's memory, or 0
// if none of them is known.
int64_t TmpfsSizeOf(const v1::EmptyDirVolumeSource& volume, const PodInputs& inputs) {
  Amounts node = inputs.allocatable;
  int64_t size = 0;
  for (const int64_t bound :
       {Quantity::ParseOrZero(volume.size_limit().value()).Value(),
        AmountsOf(inputs.pod.spec().resources().limits())["memory"], node["memory"]}) {
    if (bound > 0 && (size == 0 || bound < size)) size = bound;
  }
  return size;
}

// Makes the folder of a volume, on a tmpfs if `tmpfs_size` is given.
//
// The folder has no permissions until the last step, which tells a finished folder from one that a
// crash has cut short. A finished one is left alone, as the pod may have set a mode of its own.
absl::Status SetUpPodFolder(const std::filesystem::path& folder, unsigned mode,
                            std::optional<int64_t> tmpfs_size, const v1::PodSpec& spec) {
  constexpr unsigned kUnfinished = 0;
  absl::Status status = MakeFolder(folder, kUnfinished);
  if (status.ok() && tmpfs_size) status = MountTmpfs(folder, *tmpfs_size, kUnfinished);
  if (!status.ok()) return status;
  struct stat found{};
  if (stat(folder.c_str(), &found) != 0) return FileError("read", folder);
  if ((found.st_mode & 0777) != kUnfinished) return absl::OkStatus();

  if (spec.security_context().has_fs_group()) {
    mode |= S_ISGID;
    const auto group = static_cast<gid_t>(spec.security_context().fs_group());
    if (chown(folder.c_str(), found.st_uid, group) != 0) return FileError("give away", folder);
  }
  return chmod(folder.c_str(), mode) == 0 ? absl::OkStatus() : FileError("open up", folder);
}

absl::Status SetUpHostPath(const v1::HostPathVolumeSource& volume) {
  using Type = std::filesystem::file_type;
  constexpr struct {
    absl::string_view name;
    Type type;
    absl::string_view noun;
  } kTypes[] = {
      {"Directory", Type::directory, "directory"},
      {"DirectoryOrCreate", Type::directory, "directory"},
      {"File", Type::regular, "file"},
      {"FileOrCreate", Type::regular, "file"},
      {"Socket", Type::socket, "socket"},
      {"CharDevice", Type::character, "character device"},
      {"BlockDevice", Type::block, "block device"},
  };
  std::error_code ignored;
  const Type found = std::filesystem::status(volume.path(), ignored).type();
  if (found == Type::not_found) {
    if (volume.type() == "FileOrCreate") return MakeFile(volume.path(), 0644);
    if (volume.type() == "DirectoryOrCreate" || volume.type().empty()) {
      return MakeFolder(volume.path(), 0755);
    }
  }
  for (const auto& [name, type, noun] : kTypes) {
    if (volume.type() != name || found == type) continue;
    return absl::FailedPreconditionError(absl::StrCat("hostPath.type is ", name,
                                                      ", but the node has no ", noun, " ",
                                                      QuotedExcerpt(volume.path())));
  }
  return absl::OkStatus();
}

absl::StatusOr<NodeVolume> SetUpClaim(const v1::PersistentVolumeClaimVolumeSource& volume,
                                      const PodInputs& inputs) {
  const absl::StatusOr<std::filesystem::path>& folder = inputs.claims.at(volume.claim_name());
  if (!folder.ok()) return folder.status();
  absl::Status status = MakeFolder(folder->parent_path(), 0700);
  if (status.ok()) {
    status = SetUpPodFolder(*folder, 0777, /*tmpfs_size=*/std::nullopt, inputs.pod.spec());
  }
  if (!status.ok()) return status;
  return NodeVolume{.path = *folder, .read_only = volume.read_only()};
}

absl::StatusOr<NodeVolume> SetUpEmptyDir(const v1::EmptyDirVolumeSource& volume,
                                         const PodInputs& inputs,
                                         const std::filesystem::path& folder) {
  std::optional<int64_t> tmpfs_size;
  if (volume.medium() == "Memory") tmpfs_size = TmpfsSizeOf(volume, inputs);
  const absl::Status status = SetUpPodFolder(folder, 0777, tmpfs_size, inputs.pod.spec());
  if (!status.ok()) return status;
  return NodeVolume{.path = folder};
}

absl::StatusOr<NodeVolume> SetUpProjected(const v1::ProjectedVolumeSource& volume,
                                          bool may_hold_secrets, const PodInputs& inputs,
                                          const std::filesystem::path& folder) {
  const absl::StatusOr<FolderContent> files = ProjectFiles(volume, inputs);
  if (!files.ok()) return files.status();
  // Secrets go on a tmpfs of the kernel's default size, so that they never reach the disk.
  std::optional<int64_t> tmpfs_size;
  if (may_hold_secrets) tmpfs_size = 0;
  absl::Status status = SetUpPodFolder(folder, 0755, tmpfs_size, inputs.pod.spec());
  if (status.ok()) status = WriteAtomicFolder(folder, *files);
  if (!status.ok()) return status;
  return NodeVolume{.path = folder, .read_only = true};
}

}  // namespace

absl::StatusOr<NodeVolume> SetUpVolume(const v1::VolumeSource& volume, const PodInputs& inputs,
                                       const std::filesystem::path& folder) {
  if (volume.has_host_path()) {
    if (absl::Status status = SetUpHostPath(volume.host_path()); !status.ok()) return status;
    return NodeVolume{.path = volume.host_path().path()};
  }
  if (volume.has_persistent_volume_claim()) {
    return SetUpClaim(volume.persistent_volume_claim(), inputs);
  }
  if (volume.has_empty_dir()) return SetUpEmptyDir(volume.empty_dir(), inputs, folder);
  if (const std::optional<v1::ProjectedVolumeSource> projected = AsProjected(volume)) {
    const bool may_hold_secrets = volume.has_secret() || volume.has_projected();
    return SetUpProjected(*projected, may_hold_secrets, inputs, folder);
  }
  return absl::UnimplementedError("its type is not supported on this node");
}

}  // namespace pinnace::kubelet_agent
