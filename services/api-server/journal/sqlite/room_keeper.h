#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "services/api-server/journal/sqlite/reserve.h"
#include "services/api-server/journal/sqlite/sqlite_database.h"

namespace pinnace::api_server {

// Manages a database's disk space, so that objects can still be deleted when the disk is full.
//
// Even a deletion needs room, first in SQLite's log and then in the file. So a reserve holds what
// the next checkpoint will add to the file, and some spare space besides. A commit that cannot be
// made otherwise gets the spare space. The disk then counts as full, and the registry sends only
// deletions, until the spare space and a margin can be had again.
//
// Check() may be called from any thread, and every other method only from the database's thread.
class RoomKeeper {
 public:
  RoomKeeper(std::filesystem::path file, std::unique_ptr<Reserve> reserve);

  // Whether a commit may use up the spare space.
  enum class Spare { kMayUse, kMustKeep };
  // Commits the transaction that `stage` begins, which it may call twice. The error is
  // ResourceExhausted if there was no room, and nothing was written.
  absl::Status Commit(SqliteDatabase& database, Spare spare,
                      absl::FunctionRef<absl::Status()> stage);

  // Moves the log into the file, sizes the reserve, and finds out whether the disk is full.
  void CheckpointAndResize(SqliteDatabase& database);

  // Gives some free pages back to the disk, if there are many. Returns whether more are left.
  bool ShrinkOneStep(SqliteDatabase& database);

  // Frees the whole reserve, until the next CheckpointAndResize().
  void GiveUpReserve();
  // Uses `reserve` from now on, as the former one may have been deleted.
  void SetReserve(std::unique_ptr<Reserve> reserve);

  // Returns ResourceExhausted while the disk counts as full. It never waits for the database's
  // thread.
  absl::Status Check();

 private:
  // TryCommit(), CheckpointAndRefill(), ShrinkWholly() and UpdateFull() need `mutex_` to be held.
  absl::Status TryCommit(SqliteDatabase& database, int64_t spare_bytes,
                         absl::FunctionRef<absl::Status()> stage);
  void CheckpointAndRefill(SqliteDatabase& database);
  void ShrinkWholly(SqliteDatabase& database);
  void UpdateFull();

  int64_t SpareFor(int64_t database_bytes) const;
  absl::Status FullDiskError() const;

  const std::filesystem::path file_;
  int64_t max_spare_bytes_;
  bool shrinking_ = false;  // Once it has begun, shrinking goes on until no page is free.
  std::atomic<bool> full_ = false;

  std::mutex mutex_;
  std::unique_ptr<Reserve> reserve_;
  int64_t spare_bytes_ = 0;  // How much should be spare, for the database's size.
};

}  // namespace pinnace::api_server
