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
// Returns `records` as rows, moving the objects' bytes out of them.
std::vector<JournalRow> TakeRows(StoredRecords& records);

// Keeps only the last record of each object, and none of an object whose last record is a removal.
void KeepLatest(StoredRecords& records);

}  // namespace pinnace::api_server
