#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/pinnace/objects/manifest_files.h"
#include "tools/pinnace/plan/copy.h"

namespace pinnace::plan {

// What is done to the copy, in this order.
struct Change {
  std::vector<NamedManifest> apply;
  std::vector<std::string> drain;  // Nodes.
  std::vector<std::string> lose;   // Likewise.
};

// What becomes of one pod. A pod "moves" when one like it takes its place.
struct Fate {
  enum class Type { kCreated, kMoved, kPreempted, kDeleted, kPending, kStuck };

  Type type = Type::kCreated;
  drill::Ref workload;
  ObjectKey pod;
  std::string from;  // Nodes, where they apply.
  std::string to;
  std::string reason;
};

// A workload that suffers.
struct Harm {
  drill::Ref workload;
  int before = 0;  // Its ready pods.
  int lowest = 0;  // At the moment of a loss.
  int after = 0;
  int wanted = 0;
  std::string reason;
};

struct Forecast {
  std::vector<Fate> pods;
  // Those that end with fewer ready pods than they had and want, that a loss leaves with none for a
  // time, or that are applied and do not roll out.
  std::vector<Harm> harmed;

  bool is_clean() const;
};

// Makes the change, and uses the copy up. Fails if a manifest is refused.
absl::StatusOr<Forecast> Foresee(Copy& copy, const Change& change);

}  // namespace pinnace::plan
