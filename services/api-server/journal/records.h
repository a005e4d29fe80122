#pragma once

#include <string>
#include <vector>

#include "pinnace/storage/storage.pb.h"
#include "services/api-server/journal/journal.h"

// Objects as etcd and snapshots hold them.
namespace pinnace::api_server {

using StoredRecords = google::protobuf::RepeatedPtrField<storage::Record>;

void AddRecord(StoredRecords& records, const Object& object, bool removed = false);
void AddRecord(StoredRecords& records, const JournalRow& row);
// Moves the bytes out of `records`.
std::vector<JournalRow> TakeRows(StoredRecords& records);

// Leaves the last record of each object, unless that is a removal.
void KeepLatest(StoredRecords& records);

}  // namespace pinnace::api_server
