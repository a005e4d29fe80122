#pragma once

#include <filesystem>
#include <memory>

#include <absl/status/statusor.h>
#include <sqlite3.h>

#include "services/api-server/journal/sqlite_journal.h"
#include "services/api-server/journal/storage.h"

namespace pinnace {

// The SQLite journal's file and schema.
//
// An object's row is keyed by its revision and has no other index. So a put appends to one B-tree
// and deletes the row that it replaces, a large commit touches few pages, and the pages that old
// versions leave empty are used again, which keeps the file flat under churn.
class SqliteDatabase final : public Storage {
 public:
  static constexpr int kSchemaVersion = 1;

  // `lock` is held for as long as the file is open.
  static absl::StatusOr<std::unique_ptr<SqliteDatabase>> Open(const std::filesystem::path& file,
                                                              Handle lock,
                                                              const SqliteOptions& options);

  absl::StatusOr<JournalState> Read(const std::stop_token& stop) override;
  CommitResult Write(const JournalCommit& commit) override;
  CommitResult Replace(const JournalState& state) override;

 private:
  struct Closer {
    void operator()(sqlite3* connection) const { sqlite3_close(connection); }
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };
  using Statement = std::unique_ptr<sqlite3_stmt, Closer>;

  absl::Status SetUp(const SqliteOptions& options);
  absl::StatusOr<int> SchemaVersion();
  bool WriteChange(const JournalChange& change);
  bool Insert(absl::string_view kind, const Object& object);
  // Ends the transaction, whose statements so far have been `ok` or not.
  CommitResult Finish(bool ok, absl::string_view cluster_id, Revision revision);

  // After any of these fails, LastError() says why.
  bool Execute(const char* sql);
  Statement Prepare(const char* sql);
  absl::Status LastError() const;

  std::filesystem::path file_;
  Handle lock_;
  std::unique_ptr<sqlite3, Closer> connection_;
  Statement insert_;
  Statement delete_;
  Statement set_header_;
};

}  // namespace pinnace
