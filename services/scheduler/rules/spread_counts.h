#pragma once

#include <cstdint>
#include <vector>

#include "services/scheduler/index/node_table.h"
#include "services/scheduler/index/pod_template.h"

// What a spread constraint sees of the cluster, for the rule and for its explanation.
namespace pinnace::scheduler {

// Returns the nodes that have the topology keys of all the pod's hard constraints, or of all its
// soft ones. The system's default constraints do not require their keys, so for them every node is
// returned.
NodeSet NodesWithKeys(const PodTemplate& pod, bool hard, const NodeTable& nodes);

// Returns the nodes of NodesWithKeys() that count for a constraint. Its nodeAffinityPolicy and
// nodeTaintsPolicy say whether they must also meet the pod's node affinity and tolerations.
NodeSet EligibleNodes(const PodTemplate& pod, const SpreadConstraint& constraint,
                      const NodeTable& nodes);

// Returns how many of the pods are on eligible nodes, by domain id.
std::vector<int32_t> CountByDomain(const Tally& pods, const NodeSet& eligible);

// How evenly the pods of one constraint are spread now.
struct Evenness {
  // How far the domain would be ahead of the emptiest, with the pod in it.
  int64_t SkewWith(DomainId domain) const { return int64_t{counts[domain]} + own - fewest; }

  std::vector<int32_t> counts;  // By domain id.
  int domains = 0;              // How many domains have an eligible node.
  // The lowest count among the domains with an eligible node, or 0 if `domains` is below
  // minDomains.
  int32_t fewest = 0;
  int own = 0;  // 1 if the constraint's selector matches the pod itself.
};

Evenness MeasureEvenness(const SpreadConstraint& constraint, const NodeSet& eligible);

}  // namespace pinnace::scheduler
