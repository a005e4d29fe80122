#include "tools/local/admin/kubeconfigs.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>

#include "libs/base/files.h"
#include "libs/text/yaml.h"
#include "tools/local/client_files.h"
#include "tools/local/cluster/cluster_folder.h"
#include "tools/local/folder_path.h"

namespace pinnace::local {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<fs::path> FindUserKubeconfig() {
  const absl::string_view listed = absl::NullSafeStringView(std::getenv("KUBECONFIG"));
  const std::vector<std::string> files = absl::StrSplit(listed, ':', absl::SkipEmpty());
  if (!files.empty()) return fs::path(files.front());
  const std::string home(absl::NullSafeStringView(std::getenv("HOME")));
  if (home.empty()) return absl::FailedPreconditionError("neither KUBECONFIG nor HOME is set");
  return fs::path(home) / ".kube/config";
}

// Returns the file that a write to `path` would reach, whether or not it exists yet.
fs::path FollowLinks(fs::path path) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  for (int i = 0; i < kMaxLinks && fs::is_symlink(path, error); ++i) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

// Takes kubectl's lock on `file`, which is a second file that exists only while it is held.
absl::StatusOr<Handle> LockAsKubectlDoes(const fs::path& file) {
  constexpr absl::Duration kTimeout = absl::Seconds(2);
  constexpr absl::Duration kRetryPeriod = absl::Milliseconds(10);
  const std::string lock = file.string() + ".lock";
  const absl::Time deadline = absl::Now() + kTimeout;
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  do {
    const int descriptor = open(lock.c_str(), O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor >= 0) {
      close(descriptor);
      return Handle([lock] { unlink(lock.c_str()); });
    }
    if (errno != EEXIST) return absl::ErrnoToStatus(errno, "cannot create " + lock);
    absl::SleepFor(kRetryPeriod);
  } while (absl::Now() < deadline);
  return absl::FailedPreconditionError(
      absl::StrCat("another program is changing it; if none is, delete ", lock));
}

// Saves `text` under the first free name FILE.backup-N, and returns that name. An earlier backup
// may be the only one with the user's comments, so none is overwritten.
absl::StatusOr<fs::path> BackUp(const fs::path& file, const std::string& text) {
  for (int number = 1;; ++number) {
    const fs::path backup = absl::StrCat(file.string(), ".backup-", number);
    std::error_code ignored;
    if (fs::exists(fs::symlink_status(backup, ignored))) continue;
    if (absl::Status status = WriteFile(backup, text, 0600); !status.ok()) return status;
    return backup;
  }
}

// Replaces a kubeconfig that exists, and keeps its permissions. Notes in `report` where the backup
// is, and whether other users can read the file.
absl::Status ReplaceKubeconfig(const fs::path& file, const std::string& old_text,
                               const std::string& new_text, KubeconfigMergeReport& report) {
  if (access(file.c_str(), W_OK) != 0) return absl::ErrnoToStatus(errno, "it cannot be written");
  const absl::StatusOr<fs::path> backup = BackUp(file, old_text);
  if (!backup.ok()) return backup.status();
  std::error_code ignored;
  const fs::perms mode = fs::status(file, ignored).permissions();
  report.backup = *backup;
  report.readable_by_others =
      (mode & (fs::perms::group_read | fs::perms::others_read)) != fs::perms::none;
  return WriteFile(file, new_text, static_cast<unsigned>(mode));
}

absl::StatusOr<KubeconfigMergeReport> MergeIntoFile(const fs::path& named_file,
                                                    const KubeconfigMerge& merge) {
  const fs::path file = FollowLinks(named_file);
  std::error_code ignored;
  if (fs::equivalent(file, fs::path(merge.folder) / kKubeconfigFile, ignored)) {
    return absl::FailedPreconditionError("it is the cluster's own; unset KUBECONFIG first");
  }
  if (fs::exists(file, ignored) && !fs::is_regular_file(file, ignored)) {
    return absl::FailedPreconditionError("it is not a regular file");
  }

  const absl::StatusOr<Handle> lock = LockAsKubectlDoes(named_file);
  if (!lock.ok()) return lock.status();
  const absl::StatusOr<std::string> old_text = ReadFile(file);
  const bool is_new = absl::IsNotFound(old_text.status());
  if (!old_text.ok() && !is_new) return old_text.status();
  const absl::StatusOr<Json> before = ParseKubeconfig(old_text.value_or(""));
  if (!before.ok()) return before.status();
  const absl::StatusOr<Json> after = MergeKubeconfig(*before, merge);
  if (!after.ok()) return after.status();

  KubeconfigMergeReport report = {
      .named_file = named_file,
      .real_file = file,
      .changed = *after != *before,
      .is_current = StringMember(*after, "current-context") == merge.name};
  if (!report.changed) return report;
  const std::string new_text = WriteYaml(*after);
  absl::Status written = is_new ? WriteFile(file, new_text, 0600)
                                : ReplaceKubeconfig(file, *old_text, new_text, report);
  if (!written.ok()) return written;
  return report;
}

}  // namespace

absl::StatusOr<fs::path> FindClusterKubeconfig(const fs::path& folder) {
  fs::path file = folder / kKubeconfigFile;
  std::error_code ignored;
  if (fs::exists(file, ignored)) return file;
  const bool is_compose = fs::exists(folder / kComposeMarkFile, ignored);
  if (!is_compose && !ClusterFolder(folder).HasCluster()) return NoClusterError(folder);
  const std::string command = is_compose ? "docker compose up --build" : ProgramFor(folder) + " up";
  return absl::NotFoundError(absl::StrCat(file.string(), " is missing; `", command, "` writes it"));
}

absl::StatusOr<KubeconfigMergeReport> MergeIntoUserKubeconfig(const KubeconfigMerge& merge) {
  const absl::StatusOr<fs::path> file = FindUserKubeconfig();
  if (!file.ok()) return file.status();
  absl::StatusOr<KubeconfigMergeReport> report = MergeIntoFile(*file, merge);
  if (report.ok()) return report;
  return absl::Status(report.status().code(),
                      absl::StrCat(file->string(), " is unchanged: ", report.status().message()));
}

}  // namespace pinnace::local
