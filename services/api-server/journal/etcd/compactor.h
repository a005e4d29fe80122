#pragma once

#include <functional>
#include <string>

#include <absl/status/status.h>

#include "libs/base/metrics.h"

namespace pinnace::api_server {

// Decides when etcd is to forget its old values. Without compaction etcd would reach its quota,
// since even an idle leader writes four times a second.
//
// It compacts at its first tick, after each new checkpoint, and sixty ticks after the last
// compaction. A failure is counted, and is retried ten ticks later. A failure that keeps recurring
// is logged only every thirtieth time.
class Compactor {
 public:
  Compactor(std::function<absl::Status()> compact, Metrics& metrics);

  // Compacts if that is due. Call this about once a second. `checkpointed` says whether a new
  // checkpoint has just been written, which leaves many old values behind.
  void Tick(bool checkpointed);

 private:
  const std::function<absl::Status()> compact_;
  const Metrics::Counter count_failure_;
  int ticks_until_next_ = 0;
  int failures_in_a_row_ = 0;
  std::string logged_failure_;
};

}  // namespace pinnace::api_server
