#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/base/random.h"
#include "services/scheduler/index/cluster_index.h"
#include "services/scheduler/profile.h"
#include "services/scheduler/rules/rule.h"

namespace pinnace::scheduler {

// The result of filtering and scoring every node for one pod. Its node ids are valid until the
// index changes.
struct Decision {
  struct RuleScores {
    absl::string_view rule;
    int weight = 0;
    std::vector<int32_t> scores;  // Before weighting.
  };

  bool fits() const { return !feasible.list.empty(); }

  FeasibleNodes feasible;
  // `rejections`, `crowded`, `refusal` and `retry_on` are explained in Filtered (rules/sieve.h).
  std::vector<Rejection> rejections;
  NodeSet crowded;
  std::optional<std::string> refusal;
  std::vector<Signal> retry_on;
  // Each rule's scores, and the weighted totals, are in the order of `feasible.list`.
  std::vector<RuleScores> scores;
  std::vector<int32_t> totals;
};

// Returns the Candidate for a pending pod, with the profile's default spread constraints applied.
Candidate CandidateOf(ClusterIndex& index, const Profile& profile, const IndexedPod& pod);

// Runs the profile's filters on some nodes. A node that has nominated pods of the same or a higher
// priority must pass twice: with those pods on it, and without them. The index is left as it was.
Filtered Filter(ClusterIndex& index, const Profile& profile, const Candidate& candidate,
                NodeSet nodes);

// Filters every node, then scores all that are left.
Decision Decide(ClusterIndex& index, const Profile& profile, const Candidate& candidate);

// Returns the node with the highest total, and breaks ties uniformly at random. The pod must fit.
NodeId PickWinner(const Decision& decision, Random& random);

// Returns the message for a pod that fits nowhere:
// "0/3 nodes are available: 1 Insufficient cpu, 2 node(s) had untolerated taint(s)."
std::string WhyUnschedulable(const ClusterIndex& index, const Decision& decision);
using ReasonCounts = std::map<std::string, size_t>;
// Returns a message like WhyUnschedulable()'s, from the number of nodes that have each reason.
std::string UnavailableNodesMessage(size_t nodes, const ReasonCounts& counts);

// A decision as it concerns one node.
struct NodeVerdict {
  std::string node;
  std::string rejected_by;            // The first rule that failed; empty if the node is feasible.
  std::vector<std::string> reasons;   // Sorted.
  std::map<std::string, int> scores;  // Weighted, by rule. Zeros are left out.
  int total = 0;

  friend bool operator==(const NodeVerdict&, const NodeVerdict&) = default;
};

// Returns a verdict for every node, in order of name.
std::vector<NodeVerdict> VerdictsOf(const ClusterIndex& index, const Decision& decision);

}  // namespace pinnace::scheduler
