#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/inlined_vector.h>
#include <absl/time/time.h>

#include "pinnace/v1/scheduler.pb.h"
#include "services/scheduler/decision.h"

namespace pinnace::scheduler {

// Whether a rule scores by what pods prefer, and not by what suits the cluster.
inline bool IsPreference(absl::string_view rule) {
  return rule == "NodeAffinity" || rule == "InterPodAffinity";
}

// Remembers the scores behind the latest decisions, which cannot be worked out again once the
// cluster has changed. Add() is on the scheduler's hot path, and Find() is not.
class PlacementLog {
 public:
  static constexpr size_t kCapacity = 10'000;

  void Add(const Object& pod, const NodeTable& nodes, const Decision& decision, NodeId winner,
           absl::Time now);

  // Returns nothing unless the pod is bound where its last decision put it.
  std::optional<v1::Placement> Find(const Object& pod) const;

 private:
  struct Entry {
    std::string uid;
    absl::Time when;
    size_t feasible = 0;
    absl::InlinedVector<absl::string_view, 7> rules;
    absl::InlinedVector<std::string, 5> nodes;  // In the order of Placement.ranking.
    std::vector<int32_t> scores;                // Weighted; for each node, one for each rule.
  };

  std::deque<Entry> entries_;  // The newest first.
};

}  // namespace pinnace::scheduler
