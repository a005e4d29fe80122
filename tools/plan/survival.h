#pragma once

#include <set>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "tools/plan/cluster_copy.h"
#include "tools/plan/doubts.h"
#include "tools/plan/harm.h"

namespace pinnace::plan {

// What is lost at one time.
enum class FailureDomain { kNode, kZone };

// What the loss of one node or zone would do.
struct SingleLoss {
  bool is_clean() const { return harmed.empty() && doubts.empty(); }

  std::string lost;  // "node/node-1" or "zone/zone-a".
  std::vector<Harm> harmed;
  std::set<Doubt> doubts;
};

// Tries the loss of each node or of each zone, in order of name. The copy is left as it is: each
// trial runs in a fork of this process, which costs far less than a new copy.
absl::StatusOr<std::vector<SingleLoss>> TrySingleLosses(ClusterCopy& copy, FailureDomain domain);

}  // namespace pinnace::plan
