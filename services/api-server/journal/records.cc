#include "services/api-server/journal/records.h"

#include <tuple>
#include <utility>

#include <absl/container/flat_hash_set.h>

namespace pinnace::api_server {

void AddRecord(StoredRecords& records, const Object& object, bool removed) {
  storage::Record& record = *records.Add();
  record.set_kind(object.kind().QualifiedPlural());
  record.set_namespace_(std::string(object.ns()));
  record.set_name(std::string(object.name()));
  record.set_object(object.bytes());
  record.set_removed(removed);
}

void AddRecord(StoredRecords& records, const JournalRow& row) {
  storage::Record& record = *records.Add();
  record.set_kind(row.kind);
  record.set_namespace_(row.key.ns);
  record.set_name(row.key.name);
  record.set_object(row.bytes);
}

std::vector<JournalRow> TakeRows(StoredRecords& records) {
  std::vector<JournalRow> rows;
  rows.reserve(records.size());
  for (storage::Record& record : records) {
    rows.push_back({record.kind(),
                    {record.namespace_(), record.name()},
                    std::move(*record.mutable_object()),
                    record.removed()});
  }
  return rows;
}

void KeepLatest(StoredRecords& records) {
  absl::flat_hash_set<std::tuple<absl::string_view, absl::string_view, absl::string_view>> seen;
  // The records that are kept gather at the end, in their order.
  int first_kept = records.size();
  for (int i = records.size() - 1; i >= 0; --i) {
    const storage::Record& record = records[i];
    const bool is_latest = seen.emplace(record.kind(), record.namespace_(), record.name()).second;
    if (!is_latest || record.removed()) continue;
    --first_kept;
    records.SwapElements(i, first_kept);
  }
  records.DeleteSubrange(0, first_kept);
}

}  // namespace pinnace::api_server
