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

// No larger than its limit, the pod's or the node. 0 if none is known.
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

// The folder has no permissions until the last step, which tells a finished one from one that a
// crash has cut short. Only the latter is touched, as the pod may have set a mode of its own.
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

}  // namespace

absl::StatusOr<NodeVolume> SetUpVolume(const v1::VolumeSource& volume, const PodInputs& inputs,
                                       const std::filesystem::path& folder) {
  const v1::PodSpec& spec = inputs.pod.spec();
  NodeVolume ready{.path = folder};
  absl::Status status = absl::UnimplementedError("its type is not supported on this node");
  std::optional<int64_t> tmpfs_size;
  if (volume.has_host_path()) {
    ready.path = volume.host_path().path();
    status = SetUpHostPath(volume.host_path());
  } else if (volume.has_persistent_volume_claim()) {
    const auto& claimed = inputs.claims.at(volume.persistent_volume_claim().claim_name());
    if (!claimed.ok()) return claimed.status();
    ready = {.path = *claimed, .read_only = volume.persistent_volume_claim().read_only()};
    status = MakeFolder(claimed->parent_path(), 0700);
    if (status.ok()) status = SetUpPodFolder(*claimed, 0777, std::nullopt, spec);
  } else if (volume.has_empty_dir()) {
    if (volume.empty_dir().medium() == "Memory") {
      tmpfs_size = TmpfsSizeOf(volume.empty_dir(), inputs);
    }
    status = SetUpPodFolder(folder, 0777, tmpfs_size, spec);
  } else if (const auto projected = AsProjected(volume)) {
    const absl::StatusOr<FolderContent> files = ProjectFiles(*projected, inputs);
    if (!files.ok()) return files.status();
    ready.read_only = true;
    if (volume.has_secret() || volume.has_projected()) {
      tmpfs_size = 0;  // Never on the disk.
    }
    status = SetUpPodFolder(folder, 0755, tmpfs_size, spec);
    if (status.ok()) status = WriteAtomicFolder(folder, *files);
  }
  if (!status.ok()) return status;
  return ready;
}

}  // namespace pinnace::kubelet_agent
