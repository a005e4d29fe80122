#pragma once

#include <set>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "tools/inspect/apply/manifest_files.h"
#include "tools/plan/cluster_copy.h"
#include "tools/plan/doubts.h"
#include "tools/plan/harm.h"
#include "tools/plan/pod_fates.h"

namespace pinnace::plan {

// What is done to the copy, in the order of the fields.
struct Change {
  std::vector<inspect::NamedManifest> apply;
  std::vector<inspect::ObjectRef> remove;  // The objects to delete.
  std::vector<std::string> drain;          // The names of the nodes to drain.
  std::vector<std::string> lose;           // The names of the nodes that die.
};

// What a change would do.
struct Forecast {
  std::vector<PodFate> pods;
  // A workload is harmed if it ends with fewer ready pods than it had and wants, if a loss leaves
  // it with none for a time, if it is applied and does not roll out, or if it is a Job that fails.
  std::vector<Harm> harmed;
  std::set<Doubt> doubts;

  // Whether no pod is left pending or stuck, no workload is harmed and nothing is in doubt.
  bool is_clean() const;
};

// Makes the change in the copy, which stays changed, and returns what came of it. Fails if a
// manifest or a deletion is refused.
absl::StatusOr<Forecast> ForecastChange(ClusterCopy& copy, const Change& change);

}  // namespace pinnace::plan
