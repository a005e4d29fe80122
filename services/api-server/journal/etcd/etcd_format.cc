#include "services/api-server/journal/etcd/etcd_format.h"

#include <absl/strings/str_cat.h>

#include "libs/object/wire.h"
#include "services/api-server/journal/integrity.h"

namespace pinnace::api_server {
namespace {

// Returns the checksum of a head or a checkpoint. It is never 0, which stands for no checksum.
template <typename Pointer>
uint32_t PointerChecksum(Pointer pointer) {
  pointer.clear_checksum();
  const uint32_t sum = Checksum().Add(pointer.SerializeAsString()).value();
  return sum == 0 ? 1 : sum;
}

uint32_t RecordChecksum(const storage::Record& record) {
  Checksum sum;
  sum.Add(record.kind()).Add(record.namespace_()).Add(record.name()).Add(record.object());
  return sum.Add(record.removed() ? 1 : 0).value();
}

bool IsSoundRecord(const storage::Record& record, int format) {
  if (format > 1) return record.checksum() == RecordChecksum(record);
  return IsWellFormed(record.kind(), record.namespace_(), record.name(), record.object());
}

// Returns the removal of whatever object the damaged record `bytes` still names.
storage::Record RemovalFor(absl::string_view bytes) {
  storage::Record removal;
  removal.set_kind(std::string(wire::Bytes(bytes, {storage::Record::kKindFieldNumber})));
  removal.set_namespace_(std::string(wire::Bytes(bytes, {storage::Record::kNamespaceFieldNumber})));
  removal.set_name(std::string(wire::Bytes(bytes, {storage::Record::kNameFieldNumber})));
  removal.set_removed(true);
  return removal;
}

std::string NameRecord(const storage::Record& record) {
  return NameStoredObject(record.kind(), record.namespace_(), record.name());
}

}  // namespace

absl::Status CheckEtcdFormat(int format) {
  if (format <= kEtcdFormat) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the data in etcd was written by a newer Pinnace (format ", format,
                   "; this one reads up to ", kEtcdFormat, "): upgrade"));
}

void Seal(storage::Head& head) { head.set_checksum(PointerChecksum(head)); }
void Seal(storage::Checkpoint& checkpoint) { checkpoint.set_checksum(PointerChecksum(checkpoint)); }

void Seal(storage::Records& records) {
  for (storage::Record& record : *records.mutable_records()) {
    record.set_checksum(RecordChecksum(record));
  }
}

bool IsIntact(const storage::Head& head) {
  return head.checksum() == 0 ? head.format() == 1 : head.checksum() == PointerChecksum(head);
}

bool IsIntact(const storage::Checkpoint& checkpoint, int format) {
  if (checkpoint.checksum() == 0) return format == 1 && !checkpoint.id().empty();
  return checkpoint.checksum() == PointerChecksum(checkpoint);
}

uint32_t DigestAfter(uint32_t digest, const storage::Records& records) {
  Checksum sum(digest);
  for (const storage::Record& record : records.records()) sum.Add(record.checksum());
  return sum.value();
}

storage::Records ParseRecords(absl::string_view bytes, int format, const std::string& folder,
                              std::vector<std::string>& damage) {
  storage::Records records;
  size_t parsed_bytes = 0;
  wire::Reader reader(bytes);
  for (wire::Field field; reader.Next(field);) {
    if (field.number != storage::Records::kRecordsFieldNumber) break;
    parsed_bytes += field.whole.size();
    storage::Record& record = *records.add_records();
    if (Decode(field.bytes, record).ok() && IsSoundRecord(record, format)) continue;
    record = RemovalFor(field.bytes);
    damage.push_back(record.name().empty() ? absl::StrCat("an object in ", folder, " is damaged")
                                           : absl::StrCat(NameRecord(record), " is damaged"));
  }
  if (parsed_bytes < bytes.size()) {
    const std::string last =
        records.records().empty() ? "" : " after " + NameRecord(*records.records().rbegin());
    damage.push_back(absl::StrCat("the objects in ", folder, last, " cannot be read"));
  }
  return records;
}

}  // namespace pinnace::api_server
