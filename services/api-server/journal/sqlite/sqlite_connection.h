#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>
#include <sqlite3.h>

namespace pinnace::api_server {

// One open SQLite file. It knows nothing of the schema, and is for one thread at a time.
//
// An error is ResourceExhausted if there is no room, DataLoss if the file is not what it should be,
// and otherwise Internal.
class SqliteConnection {
 public:
  struct Closer {
    void operator()(sqlite3* connection) const { sqlite3_close(connection); }
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };
  // A statement must not outlive its connection.
  using Statement = std::unique_ptr<sqlite3_stmt, Closer>;

  // Opens `file`, and makes it if there is none. Closing leaves the file and its log exactly as
  // they are.
  static absl::StatusOr<SqliteConnection> Open(const std::filesystem::path& file);
  // Makes closing the connection move the log into the file and delete it, as SQLite does by
  // default.
  void CheckpointOnClose(bool wanted = true);
  // Whether the file's permissions or its header forbid writing. This is known only after a read.
  bool IsReadOnly() const;

  absl::Status Execute(const std::string& sql);
  absl::StatusOr<Statement> Prepare(const std::string& sql);
  // Runs a statement that gives no rows, and leaves it ready to run again.
  absl::Status Run(const Statement& statement);
  // Moves a statement to its next row, and returns whether there was one.
  absl::StatusOr<bool> Step(const Statement& statement);
  // QueryText() and QueryNumber() return the first column of the first row, or an empty string or 0
  // if there is no row.
  absl::StatusOr<std::string> QueryText(const std::string& sql);
  absl::StatusOr<int64_t> QueryNumber(const std::string& sql);

 private:
  absl::Status LastError() const;

  std::filesystem::path file_;
  std::unique_ptr<sqlite3, Closer> connection_;
};

// Binds a parameter to `text`, which must last until the statement has run.
void BindText(sqlite3_stmt* statement, int index, absl::string_view text);
std::string ColumnBytes(sqlite3_stmt* statement, int column);

}  // namespace pinnace::api_server
