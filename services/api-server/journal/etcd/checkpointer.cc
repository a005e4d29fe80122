#include "services/api-server/journal/etcd/checkpointer.h"

#include <algorithm>
#include <utility>

#include "libs/base/text.h"
#include "services/api-server/journal/records.h"

namespace pinnace::api_server {
namespace {

constexpr size_t kTicksOfHistory = 20;
constexpr int64_t kMaxHistoryBytes = 64 << 20;
constexpr int64_t kMinBytesToMerge = 4 << 20;
constexpr int64_t kBytesPerKey = 1 << 10;  // What a small commit costs etcd besides its own bytes.

// Returns roughly how much room the log between two positions takes in etcd.
int64_t WeightBetween(const storage::LogPosition& begin, const storage::LogPosition& end) {
  return end.bytes() - begin.bytes() + kBytesPerKey * (end.slices() - begin.slices());
}

absl::Status CheckUndamaged(const EtcdContents& contents) {
  constexpr size_t kMaxNamed = 3;
  if (contents.damage.empty()) return absl::OkStatus();
  return absl::DataLossError(JoinFirstNames(contents.damage, kMaxNamed));
}

absl::Status CheckpointUpTo(const storage::LogPosition& cut, const EtcdLog& log,
                            EtcdContents contents) {
  absl::Status status = log.ReadRecords(cut, contents);
  if (status.ok()) status = CheckUndamaged(contents);
  if (!status.ok()) return status;
  StoredRecords& objects = *contents.objects.mutable_records();
  for (storage::Record& change : *contents.changes.mutable_records()) {
    objects.Add(std::move(change));
  }
  KeepLatest(objects);
  return log.AdvanceCheckpoint(contents.checkpoint, contents.objects, cut);
}

}  // namespace

absl::StatusOr<bool> Checkpointer::Tick(const EtcdLog& log) {
  absl::StatusOr<EtcdContents> contents = log.ReadPointers();
  if (!contents.ok()) return contents.status();
  if (absl::Status status = CheckUndamaged(*contents); !status.ok()) return status;
  // A store of another format is new, or is being migrated.
  if (contents->head.format() != kEtcdFormat) return false;

  if (term_id_ != log.term().id) {
    // Another leader may have replaced the log in between, so the former positions mean nothing.
    term_id_ = log.term().id;
    ends_.clear();
  }
  ends_.push_back(contents->head.log_end());
  while (ends_.size() > kTicksOfHistory ||
         WeightBetween(ends_.front(), ends_.back()) > kMaxHistoryBytes) {
    ends_.pop_front();
  }
  const storage::Checkpoint& checkpoint = contents->checkpoint;
  const int64_t mergeable_bytes = WeightBetween(checkpoint.log_begin(), ends_.front());
  if (mergeable_bytes < std::max(checkpoint.bytes(), kMinBytesToMerge)) return false;
  absl::Status checkpointed = CheckpointUpTo(ends_.front(), log, *std::move(contents));
  if (!checkpointed.ok()) return checkpointed;
  return true;
}

}  // namespace pinnace::api_server
