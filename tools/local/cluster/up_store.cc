#include "tools/local/cluster/up_store.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <system_error>
#include <utility>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/base/files.h"
#include "libs/contracts/server_errors.h"
#include "libs/contracts/store_files.h"
#include "libs/contracts/store_mark.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "tools/local/daemon.h"
#include "tools/local/folder_path.h"

namespace pinnace::local {
namespace {

namespace fs = std::filesystem;

// For the certificates, pid files and logs of a small cluster's processes.
constexpr uintmax_t kRoomToStart = 256 << 10;
// What is lent to start may never come back, so this much always stays for deletions.
constexpr uintmax_t kReserveFloor = 256 << 10;

// How much is lacking for the processes to start.
uintmax_t RoomLackingIn(const fs::path& folder) {
  std::error_code error;
  const fs::space_info disk = fs::space(folder, error);
  if (error || disk.capacity == 0) return 0;
  return kRoomToStart - std::min(kRoomToStart, disk.available);
}

fs::path MarkFileOf(const ClusterFolder& folder, const Settings& settings,
                    const std::string& server) {
  return folder.process(server) / (settings.etcd.url.empty() ? kSqliteMarkFile : kEtcdMarkFile);
}

bool HasHadStore(const ClusterFolder& folder, const Settings& settings) {
  if (settings.awaits_store) return false;
  // Release 0.1.0 did not say so in its settings, but a first start that failed left these signs.
  const auto was_started = [&folder](const char* process) {
    std::error_code ignored;
    return fs::exists(folder.path() / kLocksFolder / process, ignored);
  };
  const bool failed_to_serve = was_started(kApiServerName) && !was_started(kControllerManagerName);
  return !failed_to_serve;
}

StoreMark LatestMark(const ClusterFolder& folder, const Settings& settings) {
  StoreMark latest;
  for (const std::string& server : settings.ProcessesOf(kApiServerName)) {
    StoreMark mark = ReadStoreMark(MarkFileOf(folder, settings, server)).value_or(StoreMark());
    if (mark.revision > latest.revision) latest = std::move(mark);
  }
  return latest;
}

// The api-server's own advice is for those who start it themselves.
std::string AdviceForUp(const ClusterFolder& folder, absl::string_view own_advice) {
  const std::string pinnace = ProgramFor(folder.path());
  std::string advice = absl::StrCat(
      "The store was left as it is. If you have the right one, put it back.\n"
      "To start afresh with an empty cluster:\n  ",
      pinnace, " up --start-afresh\nTo restore a snapshot, start afresh and then run:\n  ", pinnace,
      " snapshot restore FILE");
  if (absl::StrContains(own_advice, kAcceptStoreFile)) {
    absl::StrAppend(&advice, "\nTo go on with the sound objects that are left:\n  ", pinnace,
                    " up --accept-store");
  }
  return advice;
}

}  // namespace

bool HasOwnDatabase(const ClusterFolder& folder) {
  constexpr int kApplicationIdOffset = 68;  // In SQLite's header, where it is big-endian.
  std::ifstream file(folder.data() / kDatabaseFile, std::ios::binary);
  std::array<char, 4> bytes = {};
  file.seekg(kApplicationIdOffset).read(bytes.data(), bytes.size());
  uint32_t id = 0;
  for (const char byte : bytes) id = id << 8 | static_cast<unsigned char>(byte);
  return id == kDatabaseApplicationId;
}

Revision HighestMark(const ClusterFolder& folder, const Settings& settings) {
  return LatestMark(folder, settings).revision;
}

absl::Status ShareMarks(const ClusterFolder& folder, const Settings& settings,
                        const Feedback& feedback) {
  const std::vector<std::string> servers = settings.ProcessesOf(kApiServerName);
  for (const std::string& server : servers) {
    if (Daemon(folder.path(), server).Pid()) return absl::OkStatus();
  }
  StoreMark highest = LatestMark(folder, settings);
  if (highest.revision == 0 && HasHadStore(folder, settings)) highest.revision = 1;
  for (const std::string& server : servers) {
    const fs::path file = MarkFileOf(folder, settings, server);
    const absl::StatusOr<StoreMark> mark = ReadStoreMark(file);
    if (!mark.ok()) return mark.status();
    if (mark->damaged && highest.cluster_id.empty()) {
      feedback.warn(DamagedMarkWarning(file) + ".");
    }
    if (mark->revision == highest.revision) continue;
    std::error_code ignored;  // Writing the file reports it.
    fs::create_directories(file.parent_path(), ignored);
    if (absl::Status status = WriteStoreMark(file, highest); !status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::StatusOr<Handle> GiveConsent(const ClusterFolder& folder, const Settings& settings,
                                   const std::string& consent) {
  std::vector<fs::path> files;
  for (const std::string& server : settings.ProcessesOf(kApiServerName)) {
    files.push_back(folder.process(server) / consent);
  }
  Handle taken_back([files] {
    std::error_code ignored;
    for (const fs::path& file : files) fs::remove(file, ignored);
  });
  for (const fs::path& file : files) {
    absl::Status status = WriteFile(file, "", 0644, Durability::kRemadeAtStart);
    if (!status.ok()) return status;
  }
  return taken_back;
}

void MakeRoomToStart(const ClusterFolder& folder) {
  const uintmax_t lacking = RoomLackingIn(folder.path());
  if (lacking == 0 || RoomLackingIn(folder.data()) == 0) return;
  // A running api-server counts on its reserve, and holds this lock.
  const absl::StatusOr<Handle> lock =
      LockFile(folder.data() / kDatabaseLockFile, WhenLocked::kFail);
  if (!lock.ok()) return;
  const fs::path reserve = folder.data() / kReserveFile;
  const uintmax_t held = SizeOfFile(reserve);
  if (held <= kReserveFloor) return;
  std::error_code ignored;
  fs::resize_file(reserve, held - std::min(held - kReserveFloor, lacking), ignored);
}

absl::Status CheckStoreHasRoom(Connection& connection) {
  constexpr int kInsufficientStorage = 507;
  const Write trial{.kind = &kinds::kConfigMap,
                    .key = {kSystemNamespace, "pinnace-trial-of-room"},
                    .action = Write::Create{},
                    .dry_run = true};
  const absl::Status answer = connection.Commit(trial).status();
  if (answer.ok() || DetailsOf(answer).http_code != kInsufficientStorage) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat(
      answer.message(), "\nMeanwhile the cluster runs, but serves only reads and deletions."));
}

absl::Status BlameFullDisk(const ClusterFolder& folder, const absl::Status& failure) {
  const absl::string_view message = failure.message();
  const absl::string_view first_line = message.substr(0, message.find('\n'));
  const bool names_disk = absl::StrContains(first_line, kFullDiskPrefix);
  const bool hit_a_limit = absl::StrContains(first_line, "File too large") ||
                           absl::StrContains(first_line, "quota exceeded");
  const bool is_full = RoomLackingIn(folder.path()) > kRoomToStart / 2;
  if (failure.ok() || names_disk || !(is_full || hit_a_limit)) return failure;
  return absl::ResourceExhaustedError(
      absl::StrCat(kFullDiskPrefix, "that holds ", folder.path().string(),
                   " is full: free some space and try again\n", message));
}

RefusalFinder::RefusalFinder(ClusterFolder folder, const Settings& settings)
    : folder_(std::move(folder)) {
  for (const std::string& server : settings.ProcessesOf(kApiServerName)) {
    log_sizes_[server] = SizeOfFile(Daemon(folder_.path(), server).log());
  }
}

absl::Status RefusalFinder::Find() const {
  const std::string prefix = absl::StrCat("\n", kErrorPrefix);
  for (const auto& [server, old_size] : log_sizes_) {
    const fs::path log = Daemon(folder_.path(), server).log();
    const std::string text = ReadFile(log).value_or("");
    const std::string added = "\n" + text.substr(std::min<size_t>(old_size, text.size()));
    const size_t begin = added.rfind(prefix);
    if (begin == std::string::npos) continue;

    const std::string words = added.substr(begin + prefix.size());
    const std::string cause = words.substr(0, words.find('\n'));
    const std::string advice = absl::StrContains(words, kStartAfreshFile)
                                   ? AdviceForUp(folder_, words)
                                   : absl::StrCat("Its log is ", log.string());
    return absl::FailedPreconditionError(
        absl::StrCat(server, " cannot start: ", cause, "\n", advice));
  }
  return absl::OkStatus();
}

}  // namespace pinnace::local
