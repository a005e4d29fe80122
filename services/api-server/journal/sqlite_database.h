#pragma once

#include <filesystem>
#include <memory>

#include <absl/status/statusor.h>
#include <sqlite3.h>

#include "services/api-server/journal/journal.h"
#include "services/api-server/journal/sqlite_journal.h"

namespace pinnace {

// The SQLite journal's file and schema. Every call blocks; use it from one thread at a time.
//
// An object's row is keyed by its revision and has no other index. So a put appends to one B-tree
// and deletes the row that it replaces, a large commit touches few pages, and the pages that old
// versions leave empty are used again, which keeps the file flat under churn.
class SqliteDatabase {
 public:
  static constexpr int kSchemaVersion = 1;

  static absl::StatusOr<std::unique_ptr<SqliteDatabase>> Open(const std::filesystem::path& file,
                                                              const SqliteOptions& options);

  absl::StatusOr<JournalState> Read();
  CommitResult Write(const JournalCommit& commit);

 private:
  struct Closer {
    void operator()(sqlite3* connection) const { sqlite3_close(connection); }
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };
  using Statement = std::unique_ptr<sqlite3_stmt, Closer>;

  absl::Status SetUp(const SqliteOptions& options);
  absl::StatusOr<int> SchemaVersion();
  bool WriteChange(const JournalChange& change);
  bool WriteHeader(const JournalCommit& commit);

  // After any of these fails, LastError() says why.
  bool Execute(const char* sql);
  Statement Prepare(const char* sql);
  absl::Status LastError() const;

  std::filesystem::path file_;
  std::unique_ptr<sqlite3, Closer> connection_;
  Statement insert_;
  Statement delete_;
  Statement set_header_;
};

}  // namespace pinnace
