#include "services/kubelet-agent/runtimes/cri/pod_setup/atomic_folder.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <set>
#include <system_error>

#include "libs/base/files.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/node_files.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr char kDataLink[] = "..data";

// Whether the folder `version` has exactly these files, with these modes.
bool FolderHolds(const std::filesystem::path& version, const FolderContent& files) {
  std::error_code error;
  size_t count = 0;
  for (std::filesystem::recursive_directory_iterator entry(version, error), end;
       !error && entry != end; entry.increment(error)) {
    const std::filesystem::file_status status = entry->symlink_status(error);
    if (std::filesystem::is_directory(status)) continue;
    const auto wanted = files.find(entry->path().lexically_relative(version).string());
    if (wanted == files.end()) return false;
    const absl::StatusOr<std::string> bytes = ReadFile(entry->path());
    if (!bytes.ok()) return false;
    const FileContent found{*bytes, static_cast<unsigned>(status.permissions())};
    if (found != wanted->second) return false;
    ++count;
  }
  return !error && count == files.size();
}

absl::Status WriteVersion(const std::filesystem::path& version, const FolderContent& files) {
  struct stat inherited{};
  if (stat(version.c_str(), &inherited) != 0) return FileError("read", version);
  const unsigned folder_mode = 0755 | (inherited.st_mode & S_ISGID);
  if (chmod(version.c_str(), folder_mode) != 0) return FileError("open up", version);
  for (const auto& [name, file] : files) {
    std::filesystem::path parent = version;
    for (const std::filesystem::path& step : std::filesystem::path(name).parent_path()) {
      parent /= step;
      if (absl::Status status = MakeFolder(parent, folder_mode); !status.ok()) return status;
    }
    if (absl::Status status = MakeFile(version / name, file.mode, file.bytes); !status.ok()) {
      return status;
    }
  }
  return absl::OkStatus();
}

// Writes the files in a new folder, and points `..data` at it.
absl::Status SwitchToNewVersion(const std::filesystem::path& folder, const FolderContent& files) {
  std::string version = folder / "..XXXXXX";
  if (mkdtemp(version.data()) == nullptr) return FileError("write in", folder);
  if (absl::Status status = WriteVersion(version, files); !status.ok()) return status;
  const std::filesystem::path draft = folder / "..data_tmp";
  unlink(draft.c_str());
  const std::filesystem::path version_name = std::filesystem::path(version).filename();
  if (symlink(version_name.c_str(), draft.c_str()) != 0) return FileError("link", draft);
  if (rename(draft.c_str(), (folder / kDataLink).c_str()) != 0) return FileError("link", draft);
  return absl::OkStatus();
}

// Links each top-level name to its place in `..data`, and removes the links of names that have
// gone.
absl::Status LinkTopNames(const std::filesystem::path& folder, const FolderContent& files) {
  std::set<std::string> names;
  for (const auto& [path, file] : files) names.insert(path.substr(0, path.find('/')));
  std::error_code ignored;
  for (const std::filesystem::path& entry : EntriesOf(folder)) {
    const std::string name = entry.filename();
    // An entry that is not a link is a mount point, where a container mounts something else.
    if (name != kDataLink && !names.contains(name) && std::filesystem::is_symlink(entry, ignored)) {
      unlink(entry.c_str());
    }
  }
  for (const std::string& name : names) {
    const std::filesystem::path link = folder / name;
    const std::filesystem::path target = std::filesystem::path(kDataLink) / name;
    if (symlink(target.c_str(), link.c_str()) != 0 && errno != EEXIST) {
      return FileError("link", link);
    }
  }
  return absl::OkStatus();
}

void RemoveOtherVersions(const std::filesystem::path& folder) {
  std::error_code ignored;
  const std::filesystem::path current = std::filesystem::read_symlink(folder / kDataLink, ignored);
  for (const std::filesystem::path& entry : EntriesOf(folder)) {
    const std::string name = entry.filename();
    if (name.starts_with("..") && name != kDataLink && name != current.string()) {
      std::filesystem::remove_all(entry, ignored);
    }
  }
}

}  // namespace

absl::Status WriteAtomicFolder(const std::filesystem::path& folder, const FolderContent& files) {
  absl::Status status;
  if (!FolderHolds(folder / kDataLink, files)) status = SwitchToNewVersion(folder, files);
  // The links are updated and old versions removed even if nothing has changed, to finish what a
  // crash has cut short.
  if (status.ok()) status = LinkTopNames(folder, files);
  RemoveOtherVersions(folder);
  return status;
}

}  // namespace pinnace::kubelet_agent
