#include "services/api-server/journal/sqlite/sqlite_database.h"

#include <unistd.h>

#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "libs/contracts/store_files.h"
#include "services/api-server/journal/sqlite/sqlite_reader.h"

namespace pinnace::api_server {
namespace {

// The page size and auto_vacuum can only be set before the first table is made. A draft needs no
// journal, since it is thrown away unless it is finished.
constexpr char kDraftSettings[] = R"(
  PRAGMA page_size = %d;
  PRAGMA journal_mode = OFF;
  PRAGMA auto_vacuum = INCREMENTAL;
  PRAGMA synchronous = FULL;
  BEGIN;
  PRAGMA application_id = %d;
  PRAGMA user_version = %d;
)";

constexpr char kWriteSettings[] = R"(
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA secure_delete = FAST;
  PRAGMA journal_size_limit = 16777216;
)";

}  // namespace

absl::StatusOr<std::unique_ptr<SqliteDatabase>> SqliteDatabase::Open(
    const std::filesystem::path& file) {
  absl::StatusOr<SqliteConnection> connection = SqliteConnection::Open(file);
  if (!connection.ok()) return connection.status();
  // This keeps the log's index in memory instead of in a file, so that a full disk can be opened
  // and read. The price is that not even the sqlite3 shell can look while the api-server runs.
  absl::Status status = connection->Execute("PRAGMA locking_mode = EXCLUSIVE");
  if (!status.ok()) return status;
  return std::make_unique<SqliteDatabase>(file, *std::move(connection));
}

absl::Status SqliteDatabase::Create(const std::filesystem::path& file, const JournalState& state) {
  const absl::StatusOr<std::unique_ptr<SqliteDatabase>> opened = Open(file);
  if (!opened.ok()) return opened.status();
  SqliteDatabase& draft = **opened;
  draft.connection_.CheckpointOnClose();
  absl::Status status = draft.connection_.Execute(
      absl::StrFormat(kDraftSettings, kSqlitePageBytes, kDatabaseApplicationId, kSqliteFormat));
  if (status.ok()) status = draft.connection_.Execute(kSqliteSchema);
  if (status.ok()) status = draft.PrepareStatements();
  if (status.ok()) status = draft.StageRows(state);
  if (status.ok()) status = draft.Commit();
  if (status.ok()) status = draft.connection_.Execute("PRAGMA journal_mode = WAL");
  return status;
}

absl::StatusOr<StoredState> SqliteDatabase::Read() {
  absl::StatusOr<StoredState> stored = ReadDatabase(connection_);
  if (!stored.ok() || !connection_.IsReadOnly()) return stored;
  if (access(file_.c_str(), W_OK) != 0) {
    return absl::FailedPreconditionError(absl::StrCat(
        file_.string(), " is read-only: let the api-server's user write to it and to its disk"));
  }
  stored->damage.emplace_back("its header is damaged, and forbids writing");
  return stored;
}

absl::Status SqliteDatabase::Checkpoint() {
  return connection_.Execute("PRAGMA wal_checkpoint(TRUNCATE)");
}

absl::Status SqliteDatabase::PrepareToWrite(int64_t max_bytes) {
  connection_.CheckpointOnClose();
  absl::Status status = connection_.Execute(kWriteSettings);
  if (status.ok() && max_bytes > 0) {
    status =
        connection_.Execute(absl::StrCat("PRAGMA max_page_count = ", max_bytes / kSqlitePageBytes));
  }
  if (!status.ok()) return status;

  const absl::StatusOr<int64_t> objects = connection_.QueryNumber("SELECT objects FROM cluster");
  if (!objects.ok()) return objects.status();
  const absl::StatusOr<int64_t> sum = connection_.QueryNumber("SELECT revision_sum FROM cluster");
  if (!sum.ok()) return sum.status();
  committed_ = {static_cast<uint64_t>(*objects), static_cast<uint64_t>(*sum)};
  return PrepareStatements();
}

absl::Status SqliteDatabase::PrepareStatements() {
  const std::pair<SqliteConnection::Statement*, const char*> statements[] = {
      {&insert_, "INSERT INTO objects VALUES (?, ?, ?, ?, ?, ?)"},
      {&delete_, "DELETE FROM objects WHERE revision = ?"},
      {&set_header_,
       "UPDATE cluster SET id = ?, revision = ?, objects = ?, revision_sum = ?, checksum = ?"}};
  for (const auto& [statement, sql] : statements) {
    absl::StatusOr<SqliteConnection::Statement> prepared = connection_.Prepare(sql);
    if (!prepared.ok()) return prepared.status();
    *statement = *std::move(prepared);
  }
  return absl::OkStatus();
}

absl::Status SqliteDatabase::Stage(const JournalCommit& commit) {
  staged_ = committed_;
  if (absl::Status status = connection_.Execute("BEGIN IMMEDIATE"); !status.ok()) return status;
  for (const auto& [object, removed, replaces] : commit.changes) {
    if (replaces != 0) {
      if (absl::Status status = Delete(replaces); !status.ok()) return status;
    }
    if (removed) continue;
    const std::string kind = object->kind().QualifiedPlural();
    const ObjectRow row = {object->revision(), kind, object->ns(), object->name(), object->bytes()};
    if (absl::Status status = Insert(row); !status.ok()) return status;
  }
  return SetHeader(commit.cluster_id, commit.revision);
}

absl::Status SqliteDatabase::Stage(const JournalState& state) {
  absl::Status status = connection_.Execute("BEGIN IMMEDIATE; DELETE FROM objects");
  if (!status.ok()) return status;
  return StageRows(state);
}

absl::Status SqliteDatabase::StageRows(const JournalState& state) {
  staged_ = {};
  for (const JournalRow& row : state.rows) {
    absl::Status status =
        Insert({RevisionIn(row.bytes), row.kind, row.key.ns, row.key.name, row.bytes});
    if (!status.ok()) return status;
  }
  return SetHeader(state.cluster_id, state.revision);
}

absl::Status SqliteDatabase::Commit() {
  absl::Status status = connection_.Execute("COMMIT");
  if (status.ok()) committed_ = staged_;
  return status;
}

// The statement fails harmlessly if SQLite has rolled back by itself.
void SqliteDatabase::Rollback() { connection_.Execute("ROLLBACK").IgnoreError(); }

absl::Status SqliteDatabase::Shrink(int64_t bytes) {
  return connection_.Execute(
      absl::StrCat("PRAGMA incremental_vacuum(", bytes / kSqlitePageBytes, ")"));
}

int64_t SqliteDatabase::SizeInBytes() {
  return connection_.QueryNumber("PRAGMA page_count").value_or(0) * kSqlitePageBytes;
}

int64_t SqliteDatabase::FreeBytes() {
  return connection_.QueryNumber("PRAGMA freelist_count").value_or(0) * kSqlitePageBytes;
}

absl::Status SqliteDatabase::Insert(const ObjectRow& row) {
  staged_.Add(row.revision);
  sqlite3_bind_int64(insert_.get(), 1, row.revision);
  BindText(insert_.get(), 2, row.kind);
  BindText(insert_.get(), 3, row.ns);
  BindText(insert_.get(), 4, row.name);
  sqlite3_bind_int64(insert_.get(), 5, RowChecksum(row));
  sqlite3_bind_blob64(insert_.get(), 6, row.bytes.data(), row.bytes.size(), SQLITE_STATIC);
  return connection_.Run(insert_);
}

absl::Status SqliteDatabase::Delete(Revision revision) {
  staged_.Remove(revision);
  sqlite3_bind_int64(delete_.get(), 1, revision);
  return connection_.Run(delete_);
}

absl::Status SqliteDatabase::SetHeader(absl::string_view cluster_id, Revision revision) {
  BindText(set_header_.get(), 1, cluster_id);
  sqlite3_bind_int64(set_header_.get(), 2, revision);
  sqlite3_bind_int64(set_header_.get(), 3, static_cast<int64_t>(staged_.objects));
  sqlite3_bind_int64(set_header_.get(), 4, static_cast<int64_t>(staged_.revision_sum));
  sqlite3_bind_int64(set_header_.get(), 5, HeaderChecksum(cluster_id, revision, staged_));
  return connection_.Run(set_header_);
}

}  // namespace pinnace::api_server
