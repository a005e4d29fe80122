#include "services/api-server/journal/etcd/compactor.h"

#include <utility>

#include "libs/base/log.h"

namespace pinnace::api_server {
namespace {

constexpr int kTicksPerCompaction = 60;
constexpr int kTicksAfterFailedCompaction = 10;
constexpr int kFailuresPerReminder = 30;

}  // namespace

Compactor::Compactor(std::function<absl::Status()> compact, Metrics& metrics)
    : compact_(std::move(compact)),
      count_failure_(metrics.NewCounter({"etcd_compaction_failures_total",
                                         "Failed attempts to have etcd forget its old values."})) {}

void Compactor::Tick(bool checkpointed) {
  --ticks_until_next_;
  if (ticks_until_next_ > 0 && !checkpointed) return;

  const absl::Status status = compact_();
  if (status.ok()) {
    if (failures_in_a_row_ > 0) Log(LogLevel::kInfo, "etcd compacts its history again");
    failures_in_a_row_ = 0;
    ticks_until_next_ = kTicksPerCompaction;
    return;
  }
  count_failure_();
  if (failures_in_a_row_ % kFailuresPerReminder == 0 || status.message() != logged_failure_) {
    logged_failure_ = std::string(status.message());
    Log(LogLevel::kWarning, "cannot compact etcd's history, so it grows: ", logged_failure_);
  }
  ++failures_in_a_row_;
  ticks_until_next_ = kTicksAfterFailedCompaction;
}

}  // namespace pinnace::api_server
