#include "services/api-server/journal/etcd/checkpointer.h"

#include <algorithm>
#include <utility>

#include "services/api-server/journal/records.h"

namespace pinnace {
namespace {

constexpr size_t kTicksOfHistory = 20;
constexpr int64_t kMostHistoryBytes = 64 << 20;
constexpr int64_t kLeastFoldBytes = 4 << 20;
constexpr int64_t kBytesPerKey = 1 << 10;  // What a small commit costs etcd besides its own bytes.
constexpr int kTicksPerCompaction = 60;    // The leader's heartbeats pile up too.

int64_t WeightBetween(const storage::LogPosition& begin, const storage::LogPosition& end) {
  return end.bytes() - begin.bytes() + kBytesPerKey * (end.slices() - begin.slices());
}

absl::Status Fold(const EtcdLog& log, const storage::Checkpoint& checkpoint,
                  const storage::LogPosition& cut) {
  storage::Records objects;
  absl::Status status = log.ReadObjects(checkpoint, objects);
  if (status.ok()) status = log.ReadLog(checkpoint.log_begin(), cut, objects);
  if (!status.ok()) return status;
  KeepLatest(*objects.mutable_records());
  return log.ReplaceCheckpoint(checkpoint, objects, cut);
}

}  // namespace

absl::Status Checkpointer::Tick(const EtcdLog& log) {
  const absl::StatusOr<storage::Head> head = log.ReadHead();
  if (!head.ok()) return head.status();
  const absl::StatusOr<storage::Checkpoint> checkpoint = log.ReadCheckpoint();
  if (!checkpoint.ok()) return checkpoint.status();

  if (std::exchange(term_id_, log.term().id) != log.term().id) ends_.clear();
  ends_.push_back(head->log_end());
  while (ends_.size() > kTicksOfHistory ||
         WeightBetween(ends_.front(), ends_.back()) > kMostHistoryBytes) {
    ends_.pop_front();
  }
  const bool worth_folding = WeightBetween(checkpoint->log_begin(), ends_.front()) >=
                             std::max(checkpoint->bytes(), kLeastFoldBytes);
  if (!worth_folding && ++ticks_since_compaction_ < kTicksPerCompaction) return absl::OkStatus();
  ticks_since_compaction_ = 0;
  absl::Status status = worth_folding ? Fold(log, *checkpoint, ends_.front()) : absl::OkStatus();
  etcd_.Compact().IgnoreError();  // The next one makes up for it.
  return status;
}

}  // namespace pinnace
