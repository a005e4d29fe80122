#include "services/api-server/journal/sqlite_database.h"

#include <cerrno>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

namespace pinnace {
namespace {

constexpr int kPageBytes = 8192;

constexpr char kSettings[] = R"(
  PRAGMA page_size = %d;
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA secure_delete = FAST;
  PRAGMA journal_size_limit = 16777216;
)";

constexpr char kSchema[] = R"(
  BEGIN;
  CREATE TABLE cluster (id TEXT NOT NULL, revision INTEGER NOT NULL);
  INSERT INTO cluster VALUES ('', 0);
  CREATE TABLE objects (
    revision INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    namespace TEXT NOT NULL,
    name TEXT NOT NULL,
    bytes BLOB NOT NULL
  );
  PRAGMA user_version = %d;
  COMMIT;
)";

// `text` must last until the statement has run.
void BindText(sqlite3_stmt* statement, int index, absl::string_view text) {
  // A null pointer would bind NULL.
  sqlite3_bind_text64(statement, index, text.empty() ? "" : text.data(), text.size(), SQLITE_STATIC,
                      SQLITE_UTF8);
}

std::string ColumnBytes(sqlite3_stmt* statement, int column) {
  const char* data = static_cast<const char*>(sqlite3_column_blob(statement, column));
  return {data, data + sqlite3_column_bytes(statement, column)};
}

bool Run(sqlite3_stmt* statement) {
  sqlite3_step(statement);
  return sqlite3_reset(statement) == SQLITE_OK;
}

// SQLite calls only ENOSPC "full". A quota or a limit on file size is an I/O error to it.
bool LacksRoom(sqlite3* connection) {
  const int code = sqlite3_extended_errcode(connection);
  if (code != SQLITE_IOERR_WRITE) return code == SQLITE_FULL;
  sqlite3_file* log = nullptr;
  sqlite3_file_control(connection, "main", SQLITE_FCNTL_JOURNAL_POINTER, static_cast<void*>(&log));
  int why = 0;
  if (log != nullptr && log->pMethods != nullptr) {
    log->pMethods->xFileControl(log, SQLITE_FCNTL_LAST_ERRNO, &why);
  }
  return why == EDQUOT || why == EFBIG;
}

}  // namespace

absl::StatusOr<std::unique_ptr<SqliteDatabase>> SqliteDatabase::Open(
    const std::filesystem::path& file, Handle lock, const SqliteOptions& options) {
  auto database = std::make_unique<SqliteDatabase>();
  database->file_ = file;
  database->lock_ = std::move(lock);
  sqlite3* connection = nullptr;
  const int opened =
      sqlite3_open_v2(file.c_str(), &connection,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  database->connection_.reset(connection);
  if (opened != SQLITE_OK) return database->LastError();
  if (absl::Status status = database->SetUp(options); !status.ok()) return status;
  return database;
}

absl::Status SqliteDatabase::SetUp(const SqliteOptions& options) {
  sqlite3_busy_timeout(connection_.get(), 1000);  // Someone may be looking with the sqlite3 shell.
  // Keeps the log's index in memory instead of in a file, so that a full disk can be opened and
  // read.
  if (!Execute("PRAGMA locking_mode = EXCLUSIVE")) return LastError();
  const absl::StatusOr<int> version = SchemaVersion();
  if (!version.ok()) return version.status();
  if (*version > kSchemaVersion) {
    return absl::FailedPreconditionError(absl::StrCat(
        file_.string(), " was written by a newer Pinnace (format ", *version,
        "; this one reads up to ", kSchemaVersion, "): upgrade, or use another data folder"));
  }

  std::string sql = absl::StrFormat(kSettings, kPageBytes);
  if (*version == 0) absl::StrAppendFormat(&sql, kSchema, kSchemaVersion);
  if (options.max_bytes > 0) {
    absl::StrAppend(&sql, "PRAGMA max_page_count = ", options.max_bytes / kPageBytes);
  }
  if (!Execute(sql.c_str())) return LastError();

  insert_ = Prepare("INSERT INTO objects VALUES (?, ?, ?, ?, ?)");
  if (!insert_) return LastError();
  delete_ = Prepare("DELETE FROM objects WHERE revision = ?");
  if (!delete_) return LastError();
  set_header_ = Prepare("UPDATE cluster SET id = ?, revision = ?");
  return set_header_ ? absl::OkStatus() : LastError();
}

absl::StatusOr<int> SqliteDatabase::SchemaVersion() {
  const Statement query = Prepare("PRAGMA user_version");
  if (!query || sqlite3_step(query.get()) != SQLITE_ROW) return LastError();
  return sqlite3_column_int(query.get(), 0);
}

absl::StatusOr<JournalState> SqliteDatabase::Read(const std::stop_token& /*stop*/) {
  const Statement header = Prepare("SELECT id, revision FROM cluster");
  if (!header || sqlite3_step(header.get()) != SQLITE_ROW) return LastError();
  JournalState state{.cluster_id = ColumnBytes(header.get(), 0),
                     .revision = sqlite3_column_int64(header.get(), 1)};

  const Statement rows = Prepare("SELECT kind, namespace, name, bytes FROM objects");
  if (!rows) return LastError();
  int stepped = SQLITE_OK;
  while ((stepped = sqlite3_step(rows.get())) == SQLITE_ROW) {
    state.rows.push_back({.kind = ColumnBytes(rows.get(), 0),
                          .key = {ColumnBytes(rows.get(), 1), ColumnBytes(rows.get(), 2)},
                          .bytes = ColumnBytes(rows.get(), 3)});
  }
  if (stepped != SQLITE_DONE) return LastError();
  return state;
}

CommitResult SqliteDatabase::Write(const JournalCommit& commit) {
  bool ok = Execute("BEGIN IMMEDIATE");
  for (const JournalChange& change : commit.changes) ok = ok && WriteChange(change);
  return Finish(ok, commit.cluster_id, commit.revision);
}

CommitResult SqliteDatabase::Replace(const JournalState& state) {
  bool ok = Execute("BEGIN IMMEDIATE; DELETE FROM objects");
  for (const JournalRow& row : state.rows) {
    ok = ok && Insert(row.kind, Object(*FindKind(row.kind), row.bytes));
  }
  return Finish(ok, state.cluster_id, state.revision);
}

CommitResult SqliteDatabase::Finish(bool ok, absl::string_view cluster_id, Revision revision) {
  if (ok) {  // Binding would clear the error.
    BindText(set_header_.get(), 1, cluster_id);
    sqlite3_bind_int64(set_header_.get(), 2, revision);
    if (Run(set_header_.get()) && Execute("COMMIT")) return {};
  }

  // The record that commits a transaction is the last one written, so a lack of room rules it out.
  // Other errors, such as a failed sync, may come after it.
  const bool no_room = LacksRoom(connection_.get());
  CommitResult result{no_room ? CommitResult::Outcome::kRefused : CommitResult::Outcome::kUnknown,
                      std::string(LastError().message())};
  Execute("ROLLBACK");  // Fails harmlessly if SQLite has done so itself.
  // Lets the log start over in the room that it already has.
  if (no_room) Execute("PRAGMA wal_checkpoint");
  return result;
}

bool SqliteDatabase::WriteChange(const JournalChange& change) {
  if (change.replaces != 0) {
    sqlite3_bind_int64(delete_.get(), 1, change.replaces);
    if (!Run(delete_.get())) return false;
  }
  return change.removed || Insert(change.object->kind().QualifiedPlural(), *change.object);
}

bool SqliteDatabase::Insert(absl::string_view kind, const Object& object) {
  sqlite3_bind_int64(insert_.get(), 1, object.revision());
  BindText(insert_.get(), 2, kind);
  BindText(insert_.get(), 3, object.ns());
  BindText(insert_.get(), 4, object.name());
  sqlite3_bind_blob64(insert_.get(), 5, object.bytes().data(), object.bytes().size(),
                      SQLITE_STATIC);
  return Run(insert_.get());
}

bool SqliteDatabase::Execute(const char* sql) {
  return sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr) == SQLITE_OK;
}

SqliteDatabase::Statement SqliteDatabase::Prepare(const char* sql) {
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr);
  return Statement(statement);
}

absl::Status SqliteDatabase::LastError() const {
  return absl::InternalError(absl::StrCat(file_.string(), ": ", sqlite3_errmsg(connection_.get())));
}

}  // namespace pinnace
