#include "services/api-server/journal/sqlite/sqlite_connection.h"

#include <cerrno>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

namespace pinnace::api_server {
namespace {

// How long to wait for another program, such as the sqlite3 shell, that has the file open.
constexpr int kBusyMilliseconds = 1000;

// Whether a file's last write failed on a quota or a limit on its size. `which` is
// SQLITE_FCNTL_FILE_POINTER for the database, or SQLITE_FCNTL_JOURNAL_POINTER for its log.
bool HasHitALimit(sqlite3* connection, int which) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(connection, "main", which, static_cast<void*>(&file));
  if (file == nullptr || file->pMethods == nullptr) return false;
  int why = 0;
  file->pMethods->xFileControl(file, SQLITE_FCNTL_LAST_ERRNO, &why);
  return why == EDQUOT || why == EFBIG;
}

// SQLite calls only ENOSPC "full". A quota or a limit on file size is an I/O error to it.
bool LacksRoom(sqlite3* connection) {
  const int code = sqlite3_extended_errcode(connection);
  if (code != SQLITE_IOERR_WRITE) return code == SQLITE_FULL;
  return HasHitALimit(connection, SQLITE_FCNTL_JOURNAL_POINTER) ||
         HasHitALimit(connection, SQLITE_FCNTL_FILE_POINTER);
}

// SQLITE_ERROR counts as damage because the statements are fixed: it means that the schema is
// wrong.
bool MeansDamage(int code) {
  return code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_TOOBIG ||
         code == SQLITE_ERROR;
}

}  // namespace

absl::StatusOr<SqliteConnection> SqliteConnection::Open(const std::filesystem::path& file) {
  SqliteConnection opened;
  opened.file_ = file;
  sqlite3* connection = nullptr;
  const int code =
      sqlite3_open_v2(file.c_str(), &connection,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  opened.connection_.reset(connection);
  if (code != SQLITE_OK) return opened.LastError();
  sqlite3_busy_timeout(connection, kBusyMilliseconds);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  return opened;
}

void SqliteConnection::CheckpointOnClose(bool wanted) {
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, wanted ? 0 : 1, nullptr);
}

bool SqliteConnection::IsReadOnly() const {
  return sqlite3_db_readonly(connection_.get(), "main") == 1;
}

absl::Status SqliteConnection::Execute(const std::string& sql) {
  const int code = sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr);
  return code == SQLITE_OK ? absl::OkStatus() : LastError();
}

absl::StatusOr<SqliteConnection::Statement> SqliteConnection::Prepare(const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  const int code = sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr);
  if (code != SQLITE_OK) return LastError();
  return Statement(statement);
}

absl::Status SqliteConnection::Run(const Statement& statement) {
  sqlite3_step(statement.get());
  return sqlite3_reset(statement.get()) == SQLITE_OK ? absl::OkStatus() : LastError();
}

absl::StatusOr<bool> SqliteConnection::Step(const Statement& statement) {
  const int code = sqlite3_step(statement.get());
  if (code != SQLITE_ROW && code != SQLITE_DONE) return LastError();
  return code == SQLITE_ROW;
}

absl::StatusOr<std::string> SqliteConnection::QueryText(const std::string& sql) {
  const absl::StatusOr<Statement> query = Prepare(sql);
  if (!query.ok()) return query.status();
  const absl::StatusOr<bool> found = Step(*query);
  if (!found.ok()) return found.status();
  return *found ? ColumnBytes(query->get(), 0) : "";
}

absl::StatusOr<int64_t> SqliteConnection::QueryNumber(const std::string& sql) {
  const absl::StatusOr<std::string> text = QueryText(sql);
  if (!text.ok()) return text.status();
  int64_t number = 0;
  return absl::SimpleAtoi(*text, &number) ? number : 0;
}

absl::Status SqliteConnection::LastError() const {
  const int code = sqlite3_errcode(connection_.get());
  const std::string message = sqlite3_errmsg(connection_.get());
  if (MeansDamage(code)) return absl::DataLossError(absl::StrCat("SQLite says: ", message));
  const std::string named = absl::StrCat(file_.string(), ": ", message);
  if (LacksRoom(connection_.get())) return absl::ResourceExhaustedError(named);
  if (code == SQLITE_BUSY) {
    return absl::InternalError(absl::StrCat(named, "; end the program that has it open"));
  }
  return absl::InternalError(named);
}

void BindText(sqlite3_stmt* statement, int index, absl::string_view text) {
  // A null pointer would bind NULL.
  sqlite3_bind_text64(statement, index, text.empty() ? "" : text.data(), text.size(), SQLITE_STATIC,
                      SQLITE_UTF8);
}

std::string ColumnBytes(sqlite3_stmt* statement, int column) {
  const char* data = static_cast<const char*>(sqlite3_column_blob(statement, column));
  if (data == nullptr) return "";
  return {data, data + sqlite3_column_bytes(statement, column)};
}

}  // namespace pinnace::api_server
