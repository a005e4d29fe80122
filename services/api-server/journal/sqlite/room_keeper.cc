#include "services/api-server/journal/sqlite/room_keeper.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/log.h"
#include "libs/contracts/server_errors.h"
#include "services/api-server/journal/sqlite/database_files.h"

namespace pinnace::api_server {
namespace {

constexpr int64_t kMinSpareBytes = 512 << 10;
// This much spare space is enough for a batch of 500 deletions, each on a page of its own.
constexpr int64_t kMaxSpareBytes = 8 << 20;
// The free space, beyond the reserve, below which the disk counts as full.
constexpr int64_t kMarginBytes = 512 << 10;
// The reserve grows by at least this much, so that few commits have to grow it.
constexpr int64_t kReserveStepBytes = 256 << 10;
// Rewrites free pages and use them again, so a little free space is left alone.
constexpr int64_t kMinBytesWorthShrinking = 2 << 20;
constexpr int64_t kShrinkStepBytes = 4 << 20;
constexpr int64_t kFirstShrinkStepWhenFull = 128 << 10;

}  // namespace

RoomKeeper::RoomKeeper(std::filesystem::path file, std::unique_ptr<Reserve> reserve)
    : file_(std::move(file)), max_spare_bytes_(kMaxSpareBytes), reserve_(std::move(reserve)) {
  std::error_code error;
  const std::filesystem::space_info disk = std::filesystem::space(file_.parent_path(), error);
  if (!error && disk.capacity > 0) {
    // On a tiny disk, the spare space takes at most a quarter.
    max_spare_bytes_ = std::min(kMaxSpareBytes, static_cast<int64_t>(disk.capacity / 4));
  }
}

// Returns how much spare space a database of this size needs. A deletion may write any page to the
// log, and may store a terminating copy of any object.
int64_t RoomKeeper::SpareFor(int64_t database_bytes) const {
  return std::min(max_spare_bytes_, kMinSpareBytes + 2 * database_bytes);
}

absl::Status RoomKeeper::Commit(SqliteDatabase& database, Spare spare,
                                absl::FunctionRef<absl::Status()> stage) {
  const std::lock_guard lock(mutex_);
  if (!full_) {
    absl::Status status = TryCommit(database, spare_bytes_, stage);
    if (!absl::IsResourceExhausted(status)) return status;
  }

  CheckpointAndRefill(database);
  const int64_t kept_bytes = spare == Spare::kMustKeep ? spare_bytes_ : 0;
  const int64_t held_bytes = reserve_->bytes();
  reserve_->Shrink(kept_bytes);
  const absl::Status status = TryCommit(database, kept_bytes, stage);
  ShrinkWholly(database);
  reserve_->GrowToward(held_bytes);
  CheckpointAndRefill(database);
  return absl::IsResourceExhausted(status) ? FullDiskError() : status;
}

absl::Status RoomKeeper::TryCommit(SqliteDatabase& database, int64_t spare_bytes,
                                   absl::FunctionRef<absl::Status()> stage) {
  absl::Status status = stage();
  if (status.ok()) {
    const int64_t database_bytes = database.SizeInBytes();
    const int64_t growth = std::max<int64_t>(0, database_bytes - SizeOfFile(file_));
    const int64_t needed = spare_bytes + growth;
    bool has_room = needed <= reserve_->bytes();
    if (!has_room) has_room = reserve_->Grow(needed + kReserveStepBytes);
    if (!has_room) has_room = reserve_->Grow(needed);
    if (has_room) {
      status = database.Commit();
    } else {
      status = FullDiskError();
    }
    if (status.ok()) spare_bytes_ = SpareFor(database_bytes);
  }
  if (!status.ok()) database.Rollback();
  return status;
}

void RoomKeeper::CheckpointAndResize(SqliteDatabase& database) {
  const std::lock_guard lock(mutex_);
  CheckpointAndRefill(database);
}

// Moves the log into the file, and grows the reserve back to its former size. The reserve grows
// further only if the margin stays free, since the last free bytes may be all that lets the
// cluster's processes start.
void RoomKeeper::CheckpointAndRefill(SqliteDatabase& database) {
  const int64_t held_bytes = reserve_->bytes();
  spare_bytes_ = SpareFor(database.SizeInBytes());
  if (absl::IsResourceExhausted(database.Checkpoint())) {
    reserve_->Shrink(0);
    database.Checkpoint().IgnoreError();  // The commits are safe in the log.
  }
  reserve_->Shrink(spare_bytes_);
  reserve_->GrowToward(std::min(held_bytes, spare_bytes_));
  UpdateFull();
}

// Gives every free page back to the disk, in steps. Each step needs room in the log, and frees
// enough for a step of twice its size.
void RoomKeeper::ShrinkWholly(SqliteDatabase& database) {
  reserve_->Shrink(0);
  int64_t step = kFirstShrinkStepWhenFull;
  while (true) {
    if (!database.Checkpoint().ok()) return;
    if (database.FreeBytes() <= 0) return;
    if (!database.Shrink(step).ok()) return;
    step = std::min(2 * step, kShrinkStepBytes);
  }
}

bool RoomKeeper::ShrinkOneStep(SqliteDatabase& database) {
  const int64_t free_bytes = database.FreeBytes();
  if (!shrinking_ && free_bytes < kMinBytesWorthShrinking) return false;
  if (!shrinking_ && free_bytes < database.SizeInBytes() / 4) return false;

  const std::lock_guard lock(mutex_);
  const absl::Status shrunk = database.Shrink(kShrinkStepBytes);
  shrinking_ = shrunk.ok() && database.FreeBytes() > 0;
  if (absl::IsResourceExhausted(shrunk)) {
    const int64_t held_bytes = reserve_->bytes();
    ShrinkWholly(database);
    reserve_->GrowToward(held_bytes);
  }
  if (!shrinking_) CheckpointAndRefill(database);
  return shrinking_;
}

void RoomKeeper::GiveUpReserve() {
  const std::lock_guard lock(mutex_);
  reserve_->Shrink(0);
}

void RoomKeeper::SetReserve(std::unique_ptr<Reserve> reserve) {
  const std::lock_guard lock(mutex_);
  reserve_ = std::move(reserve);
}

// Finds out whether the disk is full, by trying to allocate the space. No other test takes account
// of quotas and of limits on a file's size.
void RoomKeeper::UpdateFull() {
  const bool full = !reserve_->Grow(spare_bytes_ + kMarginBytes);
  reserve_->Shrink(spare_bytes_);
  const bool was_full = full_.exchange(full);
  if (full == was_full) return;
  if (full) {
    Log(LogLevel::kError, FullDiskError().message());
  } else {
    Log(LogLevel::kInfo, "the disk has room again");
  }
}

absl::Status RoomKeeper::Check() {
  if (!full_) return absl::OkStatus();
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock.owns_lock()) UpdateFull();
  return full_ ? FullDiskError() : absl::OkStatus();
}

absl::Status RoomKeeper::FullDiskError() const {
  return absl::ResourceExhaustedError(
      absl::StrCat(kFullDiskPrefix, "that holds ", file_.string(),
                   " is full: free some space, or delete objects, and try again"));
}

}  // namespace pinnace::api_server
