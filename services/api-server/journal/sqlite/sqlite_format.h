#pragma once

#include <cstdint>

#include <absl/strings/string_view.h>

#include "services/api-server/journal/integrity.h"

// The layout of cluster.db.
//
// An object's row is keyed by its revision and has no other index. So a put appends to one B-tree
// and deletes the row that it replaces, a large commit touches few pages, and the pages that old
// versions leave empty are used again, which keeps the file flat under churn.
//
// SQLite has no checksums of its own. Each row has one, and the header tallies the rows, so that a
// row that is lost, or an old one that has come back, shows too. Format 1 had neither.
namespace pinnace::api_server {

inline constexpr int kSqliteFormat = 2;
inline constexpr int64_t kSqlitePageBytes = 8192;

inline constexpr char kSqliteSchema[] = R"(
  CREATE TABLE cluster (
    id TEXT NOT NULL,
    revision INTEGER NOT NULL,
    objects INTEGER NOT NULL,
    revision_sum INTEGER NOT NULL,
    checksum INTEGER NOT NULL
  );
  INSERT INTO cluster VALUES ('', 0, 0, 0, 0);
  CREATE TABLE objects (
    revision INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    namespace TEXT NOT NULL,
    name TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    bytes BLOB NOT NULL
  );
)";

// A summary of the rows, by which one that is lost or has come back is noticed.
struct RowTally {
  uint64_t objects = 0;
  uint64_t revision_sum = 0;  // The sum wraps around.

  void Add(Revision revision) {
    ++objects;
    revision_sum += static_cast<uint64_t>(revision);
  }
  void Remove(Revision revision) {
    --objects;
    revision_sum -= static_cast<uint64_t>(revision);
  }
  friend bool operator==(const RowTally&, const RowTally&) = default;
};

// One row of `objects`, as views.
struct ObjectRow {
  Revision revision = 0;
  absl::string_view kind;
  absl::string_view ns;
  absl::string_view name;
  absl::string_view bytes;
};

inline uint32_t RowChecksum(const ObjectRow& row) {
  Checksum sum;
  sum.Add(row.revision).Add(row.kind).Add(row.ns).Add(row.name).Add(row.bytes);
  return sum.value();
}

inline uint32_t HeaderChecksum(absl::string_view cluster_id, Revision revision,
                               const RowTally& tally) {
  Checksum sum;
  sum.Add(cluster_id).Add(revision).Add(tally.objects).Add(tally.revision_sum);
  return sum.value();
}

}  // namespace pinnace::api_server
