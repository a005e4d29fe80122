#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <utility>

#include <absl/status/statusor.h>

#include "services/api-server/journal/sqlite/sqlite_connection.h"
#include "services/api-server/journal/sqlite/sqlite_format.h"
#include "services/api-server/journal/storage.h"

namespace pinnace::api_server {

// One open database in the layout of sqlite_format.h, which no other process can open meanwhile.
// Errors are those of SqliteConnection.
//
//   absl::Status status = database.Stage(commit);
//   if (status.ok()) status = database.Commit();
//   if (!status.ok()) database.Rollback();
class SqliteDatabase {
 public:
  // Writes a new database that holds `state`, and waits for the disk. `file` must not exist.
  static absl::Status Create(const std::filesystem::path& file, const JournalState& state);
  // Opens a database, and reads nothing from it yet.
  static absl::StatusOr<std::unique_ptr<SqliteDatabase>> Open(const std::filesystem::path& file);

  SqliteDatabase(std::filesystem::path file, SqliteConnection connection)
      : file_(std::move(file)), connection_(std::move(connection)) {}

  absl::StatusOr<StoredState> Read();
  // Moves the log into the file, and gives its space back.
  absl::Status Checkpoint();
  // Makes closing the database leave its files alone, as they may no longer be this database's.
  void Abandon() { connection_.CheckpointOnClose(/*wanted=*/false); }

  // Readies a sound database of the present format for writing. Call this before any method below.
  // Unless `max_bytes` is 0, the database acts as on a full disk once it has that size.
  absl::Status PrepareToWrite(int64_t max_bytes);

  // Stage() begins a transaction that makes the changes of `commit`, or that replaces all that is
  // stored with `state`.
  absl::Status Stage(const JournalCommit& commit);
  absl::Status Stage(const JournalState& state);
  absl::Status Commit();
  void Rollback();

  // Cuts up to `bytes` of free pages off the end. The file shrinks at the next checkpoint.
  absl::Status Shrink(int64_t bytes);

  // SizeInBytes() and FreeBytes() return the size of the database and of its free pages. The sizes
  // include the log and any open transaction, and are 0 if they cannot be read.
  int64_t SizeInBytes();
  int64_t FreeBytes();

 private:
  absl::Status PrepareStatements();
  absl::Status StageRows(const JournalState& state);
  absl::Status Insert(const ObjectRow& row);
  absl::Status Delete(Revision revision);
  absl::Status SetHeader(absl::string_view cluster_id, Revision revision);

  const std::filesystem::path file_;
  SqliteConnection connection_;
  SqliteConnection::Statement insert_;
  SqliteConnection::Statement delete_;
  SqliteConnection::Statement set_header_;
  RowTally committed_;
  RowTally staged_;  // The tally with the changes of the open transaction.
};

}  // namespace pinnace::api_server
