#pragma once

#include <set>
#include <string>
#include <vector>

#include "tools/inspect/apply/manifest_files.h"
#include "tools/plan/cluster_copy.h"
#include "tools/plan/doubts.h"
#include "tools/plan/harm.h"
#include "tools/plan/pod_fates.h"

namespace pinnace::plan {

// What is done to the copy, in this order.
struct Change {
  std::vector<inspect::NamedManifest> apply;
  std::vector<std::string> drain;  // Nodes.
  std::vector<std::string> lose;   // Likewise.
};

struct Forecast {
  std::vector<PodFate> pods;
  // Those that end with fewer ready pods than they had and want, that a loss leaves with none for a
  // time, or that are applied and do not roll out; and the Jobs that fail.
  std::vector<Harm> harmed;
  std::set<Doubt> doubts;

  // Whether all is known to be well.
  bool is_clean() const;
};

// Makes the change, and uses the copy up. Fails if a manifest is refused.
absl::StatusOr<Forecast> ForecastChange(ClusterCopy& copy, const Change& change);

}  // namespace pinnace::plan
