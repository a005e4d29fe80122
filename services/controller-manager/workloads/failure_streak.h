#pragma once

#include <string>

#include <absl/container/flat_hash_set.h>
#include <absl/time/time.h>

namespace pinnace::controller_manager {

// The failures of a workload's pods since its last success. Failed pods may be deleted, and no
// object records the streak, so the controller keeps it in memory from one plan to the next.
struct FailureStreak {
  int failures = 0;
  absl::Time last_failure = absl::InfinitePast();
  // The uids of the ended pods that the streak has counted, and that the next plan may see again.
  absl::flat_hash_set<std::string> seen;
};

}  // namespace pinnace::controller_manager
