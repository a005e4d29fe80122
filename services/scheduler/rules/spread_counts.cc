#include "services/scheduler/rules/spread_counts.h"

#include <algorithm>
#include <limits>

namespace pinnace::scheduler {

NodeSet NodesWithKeys(const PodTemplate& pod, bool hard, const NodeTable& nodes) {
  NodeSet labelled = nodes.all();
  if (!pod.spread_needs_keys) return labelled;
  for (const SpreadConstraint& constraint : pod.spread) {
    if (constraint.hard == hard) labelled &= constraint.pods->topology().labelled();
  }
  return labelled;
}

NodeSet EligibleNodes(const PodTemplate& pod, const SpreadConstraint& constraint,
                      const NodeTable& nodes) {
  NodeSet eligible = NodesWithKeys(pod, constraint.hard, nodes);
  if (constraint.honors_node_affinity) eligible &= pod.node_affinity->Matching(nodes);
  if (constraint.honors_taints) eligible -= NodesWithUntoleratedTaints(*pod.tolerations, nodes);
  return eligible;
}

std::vector<int32_t> CountByDomain(const Tally& pods, const NodeSet& eligible) {
  const Topology& topology = pods.topology();
  std::vector<int32_t> counts(topology.domain_limit());
  if ((topology.labelled() - eligible).empty()) {
    for (const auto& [domain, count] : pods.by_domain()) counts[domain] = count;
    return counts;
  }
  for (const auto& [node, count] : pods.by_node()) {
    const DomainId domain = topology.DomainOf(node);
    if (domain != kNoDomain && eligible.Contains(node)) counts[domain] += count;
  }
  return counts;
}

Evenness MeasureEvenness(const SpreadConstraint& constraint, const NodeSet& eligible) {
  Evenness evenness{.counts = CountByDomain(*constraint.pods, eligible),
                    .fewest = std::numeric_limits<int32_t>::max(),
                    .own = constraint.matches_self ? 1 : 0};
  for (DomainId domain = 0; domain < evenness.counts.size(); ++domain) {
    if (!eligible.Intersects(constraint.pods->topology().NodesIn(domain))) continue;
    ++evenness.domains;
    evenness.fewest = std::min(evenness.fewest, evenness.counts[domain]);
  }
  if (evenness.domains < constraint.min_domains) evenness.fewest = 0;
  return evenness;
}

}  // namespace pinnace::scheduler
