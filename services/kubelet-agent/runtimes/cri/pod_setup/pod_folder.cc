#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_folder.h"

#include <system_error>

#include <absl/strings/str_cat.h>

#include "services/kubelet-agent/runtimes/cri/pod_setup/node_files.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr char kVolumesFolder[] = "volumes";
constexpr char kSubPathsFolder[] = "subpaths";
constexpr char kTerminationLogsFolder[] = "last-words";
constexpr char kInterruptedFolder[] = "interrupted";

// Returns "NAMESPACE_NAME_UID", with the name cut short if the whole is too long for a file name.
std::string LogFolderName(const v1::ObjectMeta& pod) {
  constexpr size_t kLongestFileName = 255;
  constexpr size_t kSeparators = 2;
  const size_t room = kLongestFileName - pod.namespace_().size() - pod.uid().size() - kSeparators;
  return absl::StrCat(pod.namespace_(), "_", pod.name().substr(0, room), "_", pod.uid());
}

}  // namespace

PodFolder::PodFolder(const PodSetupOptions& options, const v1::ObjectMeta& pod)
    : root_(options.root_dir / kPodsFolder / pod.uid()),
      logs_(options.log_dir / LogFolderName(pod)) {}

std::vector<std::string> PodFolder::ListUids(const PodSetupOptions& options) {
  std::vector<std::string> uids;
  for (const auto& root : EntriesOf(options.root_dir / kPodsFolder)) {
    uids.push_back(root.filename());
  }
  return uids;
}

absl::StatusOr<std::vector<std::string>> PodFolder::UnmountAll(const PodSetupOptions& options,
                                                               const std::string& uid) {
  const std::filesystem::path root = options.root_dir / kPodsFolder / uid;
  std::error_code error;
  for (const std::filesystem::path& target : EntriesOf(root / kSubPathsFolder)) {
    Unmount(target);
    // The removal fails if the subPath is still mounted, and so may lead to a hostPath's files.
    std::filesystem::remove(target, error);
    if (error) return FileError("remove", target, error.value());
  }
  for (const std::filesystem::path& volume : EntriesOf(root / kVolumesFolder)) Unmount(volume);
  std::vector<std::string> folders;
  for (const std::filesystem::path& logs : EntriesOf(options.log_dir)) {
    if (logs.native().ends_with("_" + uid)) folders.push_back(logs);
  }
  folders.push_back(root);
  return folders;
}

absl::Status PodFolder::MarkInterrupted(const PodSetupOptions& options, const std::string& uid,
                                        const std::string& id) {
  const std::filesystem::path folder = options.root_dir / kPodsFolder / uid / kInterruptedFolder;
  const absl::Status status = MakeFolder(folder, 0750);
  return status.ok() ? MakeFile(folder / id, 0640) : status;
}

std::vector<std::string> PodFolder::Interrupted() const {
  std::vector<std::string> ids;
  for (const auto& mark : EntriesOf(root_ / kInterruptedFolder)) ids.push_back(mark.filename());
  return ids;
}

absl::Status PodFolder::Make() const {
  absl::Status status = MakeFolder(root_, 0750);
  status.Update(MakeFolder(root_ / kTerminationLogsFolder, 0750));
  status.Update(MakeFolder(logs_, 0755));
  return status;
}

void PodFolder::RemoveRun(const std::string& container, uint32_t attempt) const {
  std::error_code ignored;
  std::filesystem::remove(TerminationLog(container, attempt), ignored);
  const std::filesystem::path log = logs_ / LogOf(container, attempt);
  for (const std::filesystem::path& file : EntriesOf(log.parent_path())) {
    // Rotated logs have a suffix.
    if (file.native().starts_with(log.native())) std::filesystem::remove(file, ignored);
  }
}

std::filesystem::path PodFolder::Volume(const std::string& name) const {
  return root_ / kVolumesFolder / name;
}

std::filesystem::path PodFolder::SubPath(const std::string& container, int mount) const {
  return root_ / kSubPathsFolder / absl::StrCat(container, ".", mount);
}

std::filesystem::path PodFolder::TerminationLog(const std::string& container,
                                                uint32_t attempt) const {
  return root_ / kTerminationLogsFolder / absl::StrCat(container, ".", attempt);
}

std::filesystem::path PodFolder::LogOf(const std::string& container, uint32_t attempt) {
  return absl::StrCat(container, "/", attempt, ".log");
}

}  // namespace pinnace::kubelet_agent
