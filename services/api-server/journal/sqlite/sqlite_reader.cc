#include "services/api-server/journal/sqlite/sqlite_reader.h"

#include <optional>
#include <string>
#include <utility>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "services/api-server/journal/sqlite/sqlite_format.h"

namespace pinnace::api_server {
namespace {

class DatabaseReader {
 public:
  DatabaseReader(SqliteConnection& connection, bool has_checksums)
      : connection_(connection), has_checksums_(has_checksums) {}

  absl::StatusOr<StoredState> Read() && {
    absl::Status status = NoteDamage(ReadHeader());
    if (status.ok()) status = ReadRows();
    if (!status.ok()) return status;
    CompareTallies();
    // Damage to free pages harms no object now, but a later write could.
    if (stored_.damage.empty()) status = NoteDamage(CheckPages());
    if (!status.ok()) return status;
    stored_.needs_rebuild = !has_checksums_;
    return std::move(stored_);
  }

 private:
  // Records a DataLoss error as damage and returns OK. Any other status is returned as it is.
  absl::Status NoteDamage(const absl::Status& status) {
    if (!absl::IsDataLoss(status)) return status;
    if (stored_.damage.empty() || stored_.damage.back() != status.message()) {
      stored_.damage.emplace_back(status.message());
    }
    return absl::OkStatus();
  }

  absl::Status ReadHeader() {
    // Naming the columns of format 1 would hide a later format whose version number is damaged.
    const auto header = connection_.Prepare("SELECT * FROM cluster");
    if (!header.ok()) return header.status();
    const absl::StatusOr<bool> found = connection_.Step(*header);
    if (!found.ok()) return found.status();
    sqlite3_stmt* row = header->get();
    const absl::Status damaged = absl::DataLossError("its header is damaged");
    const int expected_columns = has_checksums_ ? 5 : 2;
    if (!*found || sqlite3_column_count(row) != expected_columns) return damaged;

    const std::string cluster_id = ColumnBytes(row, 0);
    const Revision revision = sqlite3_column_int64(row, 1);
    if (has_checksums_) {
      const RowTally tally{static_cast<uint64_t>(sqlite3_column_int64(row, 2)),
                           static_cast<uint64_t>(sqlite3_column_int64(row, 3))};
      const int64_t checksum = sqlite3_column_int64(row, 4);
      if (checksum != HeaderChecksum(cluster_id, revision, tally)) return damaged;
      expected_ = tally;
    }
    stored_.state.cluster_id = cluster_id;
    stored_.state.revision = revision;
    has_header_ = true;
    return absl::OkStatus();
  }

  // A damaged page ends a scan, so the rows beyond it are then read from the other end.
  absl::Status ReadRows() {
    const absl::Status forwards = Scan("ASC");
    if (!absl::IsDataLoss(forwards)) return forwards;
    NoteDamage(forwards).IgnoreError();
    return NoteDamage(Scan("DESC"));
  }

  absl::Status Scan(absl::string_view order) {
    const auto rows = connection_.Prepare(absl::StrCat(
        "SELECT revision, kind, namespace, name, bytes", has_checksums_ ? ", checksum" : "",
        " FROM objects ORDER BY revision ", order));
    if (!rows.ok()) return rows.status();
    while (true) {
      const absl::StatusOr<bool> found = connection_.Step(*rows);
      if (!found.ok()) return found.status();
      if (!*found) return absl::OkStatus();
      TakeRow(rows->get());
    }
  }

  void TakeRow(sqlite3_stmt* columns) {
    const Revision revision = sqlite3_column_int64(columns, 0);
    JournalRow row{.kind = ColumnBytes(columns, 1),
                   .key = {ColumnBytes(columns, 2), ColumnBytes(columns, 3)},
                   .bytes = ColumnBytes(columns, 4)};
    const bool sound = has_checksums_
                           ? MatchesChecksum(row, revision, sqlite3_column_int64(columns, 5))
                           : IsPlausible(row, revision);
    // The scans from the two ends may both come to one row.
    auto& seen = sound ? sound_revisions_ : damaged_revisions_;
    if (!seen.insert(revision).second) return;
    found_.Add(revision);
    if (sound) {
      stored_.state.rows.push_back(std::move(row));
      return;
    }
    const std::string name = row.key.name.empty()
                                 ? absl::StrCat("the object of revision ", revision)
                                 : NameStoredObject(row.kind, row.key.ns, row.key.name);
    stored_.damage.push_back(absl::StrCat(name, " is damaged"));
  }

  static bool MatchesChecksum(const JournalRow& row, Revision revision, int64_t checksum) {
    return checksum == RowChecksum({revision, row.kind, row.key.ns, row.key.name, row.bytes});
  }

  bool IsPlausible(const JournalRow& row, Revision revision) const {
    return IsWellFormed(row.kind, row.key.ns, row.key.name, row.bytes) &&
           RevisionIn(row.bytes) == revision &&
           (!has_header_ || revision <= stored_.state.revision);
  }

  void CompareTallies() {
    if (!expected_ || found_ == *expected_) return;
    if (found_.objects < expected_->objects) {
      stored_.damage.push_back(absl::StrCat(expected_->objects - found_.objects, " of its ",
                                            expected_->objects, " objects cannot be found"));
    } else if (stored_.damage.empty()) {
      stored_.damage.emplace_back("its objects are not those that were last written");
    }
  }

  absl::Status CheckPages() {
    const absl::StatusOr<std::string> finding = connection_.QueryText("PRAGMA quick_check(1)");
    if (!finding.ok()) return finding.status();
    if (*finding == "ok") return absl::OkStatus();
    return absl::DataLossError("SQLite says: " + absl::StrReplaceAll(*finding, {{"\n", " "}}));
  }

  SqliteConnection& connection_;
  const bool has_checksums_;
  StoredState stored_;
  bool has_header_ = false;  // Whether a sound header was read, whose revision bounds the rows'.
  std::optional<RowTally> expected_;  // What a sound header with checksums says.
  RowTally found_;                    // The rows that were read, damaged or not.
  absl::flat_hash_set<Revision> sound_revisions_;
  absl::flat_hash_set<Revision> damaged_revisions_;
};

absl::StatusOr<StoredState> ReadByFormat(SqliteConnection& connection) {
  const absl::StatusOr<int64_t> format = connection.QueryNumber("PRAGMA user_version");
  if (!format.ok()) return format.status();
  if (*format > kSqliteFormat) {
    return absl::DataLossError(absl::StrCat(
        "it was written by a newer Pinnace (format ", *format, "; this one reads up to ",
        kSqliteFormat, "), so upgrade; or else its stamp of a format is damaged"));
  }
  if (*format > 0) return DatabaseReader(connection, /*has_checksums=*/*format > 1).Read();

  const absl::StatusOr<int64_t> tables =
      connection.QueryNumber("SELECT count(*) FROM sqlite_schema");
  if (!tables.ok()) return tables.status();
  if (*tables > 0) return absl::DataLossError("it has tables, but no stamp of a format");
  return StoredState{.needs_rebuild = true};
}

}  // namespace

absl::StatusOr<StoredState> ReadDatabase(SqliteConnection& connection) {
  absl::StatusOr<StoredState> stored = ReadByFormat(connection);
  if (!absl::IsDataLoss(stored.status())) return stored;
  return StoredState{.damage = {std::string(stored.status().message())}};
}

}  // namespace pinnace::api_server
