#pragma once

#include <cstdint>
#include <vector>

#include "services/scheduler/index/node_table.h"
#include "services/scheduler/index/pod_template.h"

// What a spread constraint sees of the cluster, for the rule and for its explanation.
namespace pinnace::scheduler {

// The nodes with the keys of all the pod's constraints of that hardness. The system's default
// constraints do not insist on theirs.
NodeSet NodesWithKeys(const PodTemplate& pod, bool hard, const NodeTable& nodes);

// Of those, the ones that count for a constraint: as its policies say, the ones with the right
// labels and no untolerated taint.
NodeSet EligibleNodes(const PodTemplate& pod, const SpreadConstraint& constraint,
                      const NodeTable& nodes);

// By domain, the pods on eligible nodes.
std::vector<int32_t> CountByDomain(const Tally& pods, const NodeSet& eligible);

struct Evenness {
  // How far the domain would be ahead of the emptiest, with the pod in it.
  int64_t SkewWith(DomainId domain) const { return int64_t{counts[domain]} + own - fewest; }

  std::vector<int32_t> counts;
  int domains = 0;     // Those with an eligible node.
  int32_t fewest = 0;  // In any of them, or 0 if they are fewer than minDomains.
  int own = 0;         // 1 if the pod counts itself.
};

Evenness MeasureEvenness(const SpreadConstraint& constraint, const NodeSet& eligible);

}  // namespace pinnace::scheduler
