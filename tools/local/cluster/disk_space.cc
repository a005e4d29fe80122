#include "tools/local/cluster/disk_space.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <system_error>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/base/files.h"
#include "libs/contracts/server_errors.h"
#include "libs/contracts/store_files.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"

namespace pinnace::local {
namespace {

namespace fs = std::filesystem;

// The bytes that a small cluster's processes need for their certificates, pid files and logs.
constexpr uintmax_t kRoomToStart = 256 << 10;
// Space taken from the reserve may never be regained, so this many bytes always stay for deletions.
constexpr uintmax_t kReserveFloor = 256 << 10;

// Returns how many more free bytes the folder's disk needs for the processes to start.
uintmax_t RoomLackingIn(const fs::path& folder) {
  std::error_code error;
  const fs::space_info disk = fs::space(folder, error);
  if (error || disk.capacity == 0) return 0;
  return kRoomToStart - std::min(kRoomToStart, disk.available);
}

}  // namespace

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
  const uintmax_t released = std::min(held - kReserveFloor, lacking);
  std::error_code ignored;
  fs::resize_file(reserve, held - released, ignored);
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
  // These are the C library's words for EFBIG and EDQUOT.
  const bool hit_a_limit = absl::StrContains(first_line, "File too large") ||
                           absl::StrContains(first_line, "quota exceeded");
  const bool is_full = RoomLackingIn(folder.path()) > kRoomToStart / 2;
  if (failure.ok() || names_disk) return failure;
  if (!is_full && !hit_a_limit) return failure;
  return absl::ResourceExhaustedError(
      absl::StrCat(kFullDiskPrefix, "that holds ", folder.path().string(),
                   " is full: free some space and try again\n", message));
}

}  // namespace pinnace::local
