#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>

#include "libs/base/files.h"
#include "libs/text/yaml.h"
#include "tools/local/client_files.h"
#include "tools/local/cluster/cluster_folder.h"
#include "tools/local/cluster/kubeconfig_file.h"
#include "tools/local/folder_path.h"
#include "tools/local/shell_word.h"
#include "tools/pinnace/cluster/commands.h"

namespace pinnace::cli {
namespace {

namespace fs = std::filesystem;

struct KubeconfigFlags {
  bool merge = false;
  std::optional<std::string> context;
  bool use = false;
};

absl::StatusOr<fs::path> UsersKubeconfig() {
  const absl::string_view listed = absl::NullSafeStringView(std::getenv("KUBECONFIG"));
  const std::vector<std::string> files = absl::StrSplit(listed, ':', absl::SkipEmpty());
  if (!files.empty()) return fs::path(files.front());
  const std::string home(absl::NullSafeStringView(std::getenv("HOME")));
  if (home.empty()) return absl::FailedPreconditionError("neither KUBECONFIG nor HOME is set");
  return fs::path(home) / ".kube/config";
}

// The file that a write to `path` would reach, whether or not it exists yet.
fs::path FollowLinks(fs::path path) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  for (int i = 0; i < kMaxLinks && fs::is_symlink(path, error); ++i) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

// kubectl's lock is a file that exists only while it is held.
absl::StatusOr<Handle> LockAsKubectlDoes(const fs::path& file) {
  const std::string lock = file.string() + ".lock";
  const absl::Time deadline = absl::Now() + absl::Seconds(2);
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  do {
    if (const int fd = open(lock.c_str(), O_CREAT | O_EXCL | O_CLOEXEC, 0600); fd >= 0) {
      close(fd);
      return Handle([lock] { unlink(lock.c_str()); });
    }
    if (errno != EEXIST) return absl::ErrnoToStatus(errno, "cannot create " + lock);
    absl::SleepFor(absl::Milliseconds(10));
  } while (absl::Now() < deadline);
  return absl::FailedPreconditionError(
      absl::StrCat("another program is changing it; if none is, delete ", lock));
}

// An earlier backup may be the only one with the user's comments, so none is overwritten.
absl::StatusOr<fs::path> BackUp(const fs::path& file, const std::string& text) {
  for (int number = 1;; ++number) {
    const fs::path backup = absl::StrCat(file.string(), ".backup-", number);
    if (std::error_code ignored; fs::exists(fs::symlink_status(backup, ignored))) continue;
    if (absl::Status status = WriteFile(backup, text, 0600); !status.ok()) return status;
    return backup;
  }
}

// `old_text` is nothing for a file that does not exist yet.
absl::Status Rewrite(const fs::path& file, const std::optional<std::string>& old_text,
                     const Json& config) {
  if (!old_text) return WriteFile(file, WriteYaml(config), 0600);
  if (access(file.c_str(), W_OK) != 0) return absl::ErrnoToStatus(errno, "it cannot be written");
  const absl::StatusOr<fs::path> backup = BackUp(file, *old_text);
  if (!backup.ok()) return backup.status();
  std::error_code ignored;
  const fs::perms mode = fs::status(file, ignored).permissions();
  absl::Status status = WriteFile(file, WriteYaml(config), static_cast<unsigned>(mode));
  if (!status.ok()) return status;
  std::cout << "Saved the file as it was, with any comments, as " << backup->string() << ".\n";
  if ((mode & (fs::perms::group_read | fs::perms::others_read)) != fs::perms::none) {
    std::cerr << "warning: other users can read the cluster's token; run `chmod 600 "
              << local::ShellWord(file) << "`\n";
  }
  return absl::OkStatus();
}

absl::Status MergeInto(const fs::path& named, const local::KubeconfigMerge& merge) {
  const fs::path file = FollowLinks(named);
  std::error_code ignored;
  if (fs::equivalent(file, fs::path(merge.folder) / local::kKubeconfigFile, ignored)) {
    return absl::FailedPreconditionError("it is the cluster's own; unset KUBECONFIG first");
  }
  if (fs::exists(file, ignored) && !fs::is_regular_file(file, ignored)) {
    return absl::FailedPreconditionError("it is not a regular file");
  }
  const absl::StatusOr<Handle> lock = LockAsKubectlDoes(named);
  if (!lock.ok()) return lock.status();
  const absl::StatusOr<std::string> text = ReadFile(file);
  if (!text.ok() && !absl::IsNotFound(text.status())) return text.status();
  const absl::StatusOr<Json> before = local::ParseKubeconfig(text.value_or(""));
  if (!before.ok()) return before.status();
  const absl::StatusOr<Json> after = local::MergeKubeconfig(*before, merge);
  if (!after.ok()) return after.status();

  if (*after != *before) {
    absl::Status status = Rewrite(file, text.ok() ? std::optional(*text) : std::nullopt, *after);
    if (!status.ok()) return status;
  }
  const bool current = StringMember(*after, "current-context") == merge.name;
  std::cout << named.string() << (*after == *before ? " already has" : " now has")
            << " the context \"" << merge.name << "\". Try:\n  kubectl "
            << (current ? "" : "--context " + local::ShellWord(merge.name) + " ") << "get nodes\n";
  return absl::OkStatus();
}

absl::Status Merge(const fs::path& folder, const KubeconfigFlags& flags) {
  const std::string name = flags.context.value_or(local::kDefaultContext);
  if (name.empty() || !std::ranges::all_of(name, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError("--context must be a name in ASCII, with no spaces");
  }
  const absl::StatusOr<local::HttpsAccess> access = local::ReadHttpsAccess(folder);
  if (!access.ok()) return access.status();
  const absl::StatusOr<fs::path> file = UsersKubeconfig();
  if (!file.ok()) return file.status();
  const absl::Status status = MergeInto(
      *file, {.access = *access, .folder = folder, .name = name, .make_current = flags.use});
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(file->string(), " is unchanged: ", status.message())};
}

absl::Status Kubeconfig(const fs::path& folder, const KubeconfigFlags& flags) {
  if (!flags.merge && (flags.context || flags.use)) {
    return absl::InvalidArgumentError("--context and --use go with --merge");
  }
  const fs::path own = folder / local::kKubeconfigFile;
  if (std::error_code ignored; !fs::exists(own, ignored)) {
    const bool compose = fs::exists(folder / local::kComposeMarkFile, ignored);
    if (!compose && !local::ClusterFolder(folder).HasCluster()) {
      return local::NoClusterError(folder);
    }
    return absl::NotFoundError(absl::StrCat(
        own.string(), " is missing; `",
        compose ? "docker compose up --build" : local::ProgramFor(folder) + " up", "` writes it"));
  }
  if (flags.merge) return Merge(folder, flags);
  std::cout << own.string() << "\n";
  return absl::OkStatus();
}

}  // namespace

void AddKubeconfigCommand(Command& program, const GlobalOptions& globals) {
  auto flags = std::make_shared<KubeconfigFlags>();
  Command command = program.Subcommand(
      "kubeconfig", "Print the path of the cluster's kubeconfig, or merge it into yours");
  command.Flag("--merge", flags->merge,
               "Add a context to the first file in $KUBECONFIG, or else to ~/.kube/config");
  command
      .Option("--context", flags->context,
              absl::StrCat("The name of that context (default: ", local::kDefaultContext, ")"))
      .Placeholder("NAME");
  command.Flag("--use", flags->use, "Also make it the current context");
  command.Examples(R"text(Examples:
  export KUBECONFIG="$(pinnace kubeconfig)"   For this shell only
  pinnace kubeconfig --merge --use            For every shell
  pinnace kubeconfig --dir .pinnace --merge --context compose

Merging keeps every other entry of your file, but not its comments, so it leaves a backup beside
it. Merge again after the cluster's port has changed, or after a wipe.)text");
  command.OnRun([flags, &globals] { return Kubeconfig(globals.Folder(), *flags); });
}

}  // namespace pinnace::cli
