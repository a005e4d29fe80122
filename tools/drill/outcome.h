#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/time/time.h>

#include "tools/drill/availability.h"
#include "tools/drill/caveats.h"
#include "tools/inspect/workload_index.h"

namespace pinnace::drill {

// What came of one run of a drill that has a verdict.
struct Outcome {
  struct Failure {
    std::string headline;  // One line, which starts with the place in the drill's file.
    std::string details;
  };
  // How many of a workload's pods were ready from `at` on.
  struct ReadyCount {
    absl::Duration at;
    int ready = 0;
  };

  std::string timeline;
  std::map<inspect::ObjectRef, Availability> workloads;
  // Each workload's counts, in order of time. No list is empty.
  std::map<inspect::ObjectRef, std::vector<ReadyCount>> ready_counts;
  Caveats caveats;
  std::optional<Failure> failure;  // Unset if the run passed.
  absl::Duration length;           // How long the run took, by the cluster's clock.
};

}  // namespace pinnace::drill
