#include "tools/pinnace/local/cluster_folder.h"

#include <system_error>

#include <absl/strings/str_cat.h>

#include "libs/base/files.h"
#include "tools/pinnace/connection.h"
#include "tools/pinnace/local/authority.h"
#include "tools/pinnace/local/daemon.h"
#include "tools/pinnace/local/kubeconfig_file.h"

namespace pinnace {
namespace {

namespace fs = std::filesystem;

constexpr char kLockFile[] = "pinnace.lock";
constexpr char kDataFolder[] = "data";
constexpr char kAuthorityFolder[] = "authority";
constexpr char kProcessesFolder[] = "processes";

constexpr char kMetricsFolder[] = "metrics";

// In the order of wiping. The settings go last, so that a wipe cut short can be run again.
constexpr const char* kContents[] = {
    kAddressFile,   kAddressesFile, kCaFile,      kTokenFile,       kKubeconfigFile,
    kLoginPageFile, kMetricsFolder, kDataFolder,  kAuthorityFolder, kProcessesFolder,
    kLogsFolder,    kLocksFolder,   kSettingsFile};

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

absl::Status ComposeFolderError(const fs::path& folder) {
  return absl::FailedPreconditionError(
      absl::StrCat(folder.string(),
                   " belongs to a compose cluster; start, stop and list its processes with "
                   "`docker compose`"));
}

}  // namespace

fs::path ClusterFolder::data() const { return path_ / kDataFolder; }
fs::path ClusterFolder::metrics() const { return path_ / kMetricsFolder; }
fs::path ClusterFolder::authority() const { return path_ / kAuthorityFolder; }
fs::path ClusterFolder::process(const std::string& name) const {
  return path_ / kProcessesFolder / name;
}

bool ClusterFolder::IsUnused() const {
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_, error)) {
    if (entry.path().filename() != kLockFile) return false;
  }
  return !error || error == std::errc::no_such_file_or_directory;
}

bool ClusterFolder::HasCluster() const { return Exists(path_ / kSettingsFile); }

absl::Status ClusterFolder::RequireCluster() const {
  if (HasCluster()) return absl::OkStatus();
  if (Exists(path_ / kComposeMarkFile)) return ComposeFolderError(path_);
  if (!Exists(path_ / kAddressFile)) return NoClusterError(path_);
  return absl::FailedPreconditionError(
      absl::StrCat(path_.string(), " is a client's folder, and has no processes; try `",
                   ProgramFor(path_), " get nodes`"));
}

absl::Status ClusterFolder::CheckVacant() const {
  if (Exists(path_ / kComposeMarkFile)) return ComposeFolderError(path_);
  for (const char* name : kContents) {
    // The settings are written first, so this order of tests allows for a cluster being made now.
    if (Exists(path_ / name) && !HasCluster()) {
      return absl::FailedPreconditionError(
          absl::StrCat(path_.string(), " is not a cluster's folder, and its \"", name,
                       "\" would be overwritten; name a new or empty folder with --dir"));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Handle> ClusterFolder::Claim() const {
  while (true) {
    if (absl::Status status = CheckVacant(); !status.ok()) return status;
    std::error_code error;
    fs::create_directories(path_, error);
    if (error) return absl::ErrnoToStatus(error.value(), "cannot make " + path_.string());
    absl::StatusOr<Handle> lock = LockFile(path_ / kLockFile, WhenLocked::kWait);
    // The holder before may have wiped the cluster, and the lock's file with it.
    if (!lock.ok() || Exists(path_ / kLockFile)) return lock;
  }
}

absl::StatusOr<Handle> ClusterFolder::Lock() const {
  if (absl::Status status = RequireCluster(); !status.ok()) return status;
  return LockFile(path_ / kLockFile, WhenLocked::kWait);
}

absl::StatusOr<Settings> ClusterFolder::Load() const {
  if (absl::Status status = RequireCluster(); !status.ok()) return status;
  const fs::path file = path_ / kSettingsFile;
  absl::StatusOr<std::string> text = ReadFile(file);
  if (!text.ok()) return text.status();
  absl::StatusOr<Settings> settings = ParseSettings(*text);
  if (settings.ok()) return settings;
  return absl::Status(settings.status().code(), absl::StrCat("cannot use ", file.string(), ": ",
                                                             settings.status().message()));
}

absl::Status ClusterFolder::Save(const Settings& settings) const {
  return WriteFile(path_ / kSettingsFile, FormatSettings(settings));
}

absl::Status ClusterFolder::Wipe() const {
  // Damaged settings do not stand in the way, if Pinnace has plainly run here.
  if (!Exists(path_ / kLocksFolder / kApiServerName)) {
    if (absl::Status status = Load().status(); !status.ok()) return status;
  }
  std::error_code error;
  for (const char* name : kContents) {
    fs::remove_all(path_ / name, error);
    if (error) {
      return absl::ErrnoToStatus(error.value(), "cannot delete " + (path_ / name).string());
    }
  }
  fs::remove(path_ / kLockFile, error);
  if (fs::is_directory(fs::symlink_status(path_, error))) fs::remove(path_, error);
  return absl::OkStatus();
}

}  // namespace pinnace
