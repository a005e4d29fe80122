#include "tools/local/cluster/own_files.h"

#include <array>
#include <cstdint>
#include <fstream>
#include <initializer_list>
#include <system_error>

#include <absl/container/btree_set.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/contracts/store_files.h"
#include "libs/contracts/store_mark.h"
#include "libs/object/well_known.h"
#include "libs/pki/credentials.h"
#include "tools/local/client_files.h"
#include "tools/local/cluster/authority.h"
#include "tools/local/cluster/kubeconfig_file.h"
#include "tools/local/daemon.h"

namespace pinnace::local {
namespace {

namespace fs = std::filesystem;

void AddFiles(Paths& files, const fs::path& folder, std::initializer_list<const char*> names) {
  for (const char* name : names) files.push_back(folder / name);
}

void AddCredentials(Paths& files, const fs::path& folder) {
  AddFiles(files, folder, {"ca.crt", "ca.key", "admin.token", "tls.key", kOwnCertificateFile});
}

// Authority::Open() builds an authority's folder under another name first.
void AddAuthority(Paths& files, const fs::path& folder) {
  AddCredentials(files, folder.string() + ".new");
  AddCredentials(files, folder);
}

// Adds a database and the files that SQLite keeps beside it. -journal and -shm exist only briefly,
// or while another program has the database open.
void AddDatabase(Paths& files, const fs::path& database) {
  for (const char* suffix : {kWalSuffix, "-journal", "-shm", ""}) {
    files.emplace_back(database.string() + suffix);
  }
}

// Returns whether the name is like "cluster.db.refused-1" or "cluster.db.refused-1-wal".
bool IsSetAsideDatabase(absl::string_view name) {
  name = absl::StripSuffix(name, kWalSuffix);
  if (!absl::ConsumePrefix(&name, absl::StrCat(kDatabaseFile, kSetAsideSuffix))) return false;
  int number = 0;
  return absl::SimpleAtoi(name, &number);
}

void DeleteEmptyFoldersAbove(const fs::path& file, const fs::path& top) {
  std::error_code ignored;
  for (fs::path folder = file.parent_path(); folder.native().size() > top.native().size();
       folder = folder.parent_path()) {
    if (fs::is_directory(fs::symlink_status(folder, ignored))) fs::remove(folder, ignored);
  }
}

}  // namespace

std::vector<std::string> PossibleControlPlane() {
  Settings largest{.second_ports = Ports()};
  largest.etcd.client_ports.resize(kEtcdMembers);
  return largest.ControlPlane();
}

std::vector<std::string> OwnProcesses(const ClusterFolder& folder) {
  absl::btree_set<std::string> names;
  if (const absl::StatusOr<Settings> settings = folder.Load(); settings.ok()) {
    for (const std::string& name : settings->ControlPlane()) names.insert(name);
    for (const AgentSettings& agent : settings->agents) names.insert(agent.name);
  }
  std::error_code ignored;
  for (const std::string& name : PossibleControlPlane()) {
    const bool was_started = fs::exists(folder.path() / kLocksFolder / name, ignored) ||
                             fs::exists(folder.process(name) / kOwnCertificateFile, ignored);
    if (was_started) names.insert(name);
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.processes(), ignored)) {
    // The nodes file tells an agent's folder from a folder of the user's.
    if (fs::exists(entry.path() / kNodesFile, ignored)) names.insert(entry.path().filename());
  }
  return {names.begin(), names.end()};
}

bool HasOwnDatabase(const ClusterFolder& folder) {
  constexpr int kApplicationIdOffset = 68;  // In SQLite's header, where the id is big-endian.
  std::ifstream file(folder.data() / kDatabaseFile, std::ios::binary);
  std::array<char, 4> bytes = {};
  file.seekg(kApplicationIdOffset).read(bytes.data(), bytes.size());
  uint32_t id = 0;
  for (const char byte : bytes) id = (id << 8) | static_cast<unsigned char>(byte);
  return id == kDatabaseApplicationId;
}

Paths FilesOfProcess(const ClusterFolder& folder, const std::string& name) {
  Paths files = {folder.path() / (name + ".pid"), Daemon(folder.path(), name).log(),
                 folder.metrics_target(name), folder.path() / kLocksFolder / name};
  const fs::path home = folder.process(name);
  AddFiles(files, home, {kAnnouncementFile, kSchedulerConfigFile});
  AddFiles(files, home, {kSqliteMarkFile, kEtcdMarkFile, kAcceptStoreFile, kStartAfreshFile});
  AddCredentials(files, home / kEtcdCredentialsFolder);
  AddCredentials(files, home);
  // The nodes file goes last, as OwnProcesses() finds an agent by it.
  files.push_back(home / kNodesFile);
  return files;
}

Paths SharedFiles(const ClusterFolder& folder) {
  Paths files;
  AddFiles(files, folder.path(),
           {kAddressFile, kAddressesFile, kCaFile, kTokenFile, kKubeconfigFile, kLoginPageFile});
  files.push_back(folder.path() / kLocksFolder / kLifelineFolder / kAnchorFile);
  AddAuthority(files, folder.authority() / kEtcdCredentialsFolder);
  AddAuthority(files, folder.authority());
  return files;
}

Paths DatabaseFiles(const ClusterFolder& folder) {
  Paths files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.data(), ignored)) {
    if (IsSetAsideDatabase(entry.path().filename().string())) files.push_back(entry.path());
  }
  AddFiles(files, folder.data(), {kReserveFile, kDatabaseLockFile});
  AddDatabase(files, folder.data() / absl::StrCat(kDatabaseFile, kDraftSuffix));
  files.push_back(folder.data() / absl::StrCat(kDatabaseFile, kSuccessorSuffix));
  AddDatabase(files, folder.data() / kDatabaseFile);
  return files;
}

fs::path EtcdMemberFolder(const ClusterFolder& folder, const std::string& member) {
  return folder.data() / member / "member";
}

absl::Status DeleteOwnFiles(const ClusterFolder& folder, const Paths& files) {
  for (const fs::path& file : files) {
    std::error_code error;
    const fs::file_status found = fs::symlink_status(file, error);
    if (!fs::exists(found) || fs::is_directory(found)) continue;
    fs::remove(file, error);
    if (error) return absl::ErrnoToStatus(error.value(), "cannot delete " + file.string());
  }
  for (const fs::path& file : files) DeleteEmptyFoldersAbove(file, folder.path());
  return absl::OkStatus();
}

}  // namespace pinnace::local
