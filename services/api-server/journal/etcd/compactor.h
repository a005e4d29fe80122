#pragma once

#include <functional>
#include <string>

#include <absl/status/status.h>

#include "libs/base/metrics.h"

namespace pinnace::api_server {

// Decides when etcd is to forget its old values. Without that it must reach its quota, since even
// an idle leader writes four times a second.
//
// It compacts at its first tick, after each fold, and every sixty ticks. A failure is counted, is
// logged unless it is the same as a moment ago, and is tried again ten ticks later.
class Compactor {
 public:
  Compactor(std::function<absl::Status()> compact, Metrics& metrics);

  // Compacts if that is due. Call this about once a second. `folded` says whether much has just
  // become garbage.
  void Tick(bool folded);

 private:
  const std::function<absl::Status()> compact_;
  const Metrics::Counter count_failure_;
  int ticks_until_next_ = 0;
  int failures_in_a_row_ = 0;
  std::string logged_failure_;
};

}  // namespace pinnace::api_server
