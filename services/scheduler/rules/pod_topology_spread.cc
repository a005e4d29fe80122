// Keeps the pods that a selector matches even across domains. Terminating pods do not count.
//
// A hard constraint rejects a node if its domain would then exceed the emptiest by more than
// maxSkew. Soft constraints score a node by the pods in its domains, fewest first.
//
// A constraint sees only eligible nodes: those with the keys of all the pod's constraints of the
// same hardness and, as its policies say, with the right labels and no untolerated taint. The
// default constraints do not insist on their keys.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "libs/api/well_known.h"
#include "services/scheduler/rules/normalize.h"
#include "services/scheduler/rules/rules.h"

namespace pinnace::scheduling {
namespace {

constexpr char kSkewed[] = "node(s) didn't match pod topology spread constraints";
constexpr char kUnlabelled[] =
    "node(s) didn't match pod topology spread constraints (missing required label)";

// By domain, the pods on eligible nodes.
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

NodeSet SkewedNodes(const SpreadConstraint& constraint, const NodeSet& eligible) {
  const Topology& topology = constraint.pods->topology();
  const std::vector<int32_t> counts = CountByDomain(*constraint.pods, eligible);
  int domains = 0;
  int32_t fewest = std::numeric_limits<int32_t>::max();
  for (DomainId domain = 0; domain < counts.size(); ++domain) {
    if (!eligible.Intersects(topology.NodesIn(domain))) continue;
    ++domains;
    fewest = std::min(fewest, counts[domain]);
  }
  if (domains < constraint.min_domains) fewest = 0;

  const int64_t most = int64_t{fewest} + constraint.max_skew - (constraint.matches_self ? 1 : 0);
  NodeSet skewed;
  for (DomainId domain = 0; domain < counts.size(); ++domain) {
    if (counts[domain] > most) skewed |= topology.NodesIn(domain);
  }
  return skewed;
}

// What one soft constraint holds against a node. A pod weighs more when there are more domains to
// choose from, and a larger maxSkew waters the differences down.
class Penalty {
 public:
  Penalty(const SpreadConstraint& constraint, size_t domains)
      : per_pod_(std::log(static_cast<double>(domains + 2))), base_(constraint.max_skew - 1) {}

  double For(int32_t pods) const { return pods * per_pod_ + base_; }

 private:
  double per_pod_;
  double base_;
};

// Under the hostname key each node is a domain, whatever its label says.
void AddHostPenalties(const SpreadConstraint& constraint, const NodeSet& scored,
                      std::vector<double>& penalties) {
  const Penalty penalty(constraint, scored.size());
  std::vector<int32_t> counts(penalties.size());
  for (const auto& [node, count] : constraint.pods->by_node()) counts[node] = count;
  (scored & constraint.pods->topology().labelled()).ForEach([&](NodeId node) {
    penalties[node] += penalty.For(counts[node]);
  });
}

void AddDomainPenalties(const SpreadConstraint& constraint, const NodeSet& scored,
                        const NodeSet& eligible, std::vector<double>& penalties) {
  const Topology& topology = constraint.pods->topology();
  std::vector<int32_t> counts = CountByDomain(*constraint.pods, eligible);
  size_t domains = 0;
  for (DomainId domain = 0; domain < counts.size(); ++domain) {
    if (scored.Intersects(topology.NodesIn(domain))) ++domains;
  }

  // Nodes without the key pay nothing, yet Kubernetes counts them into the domain named "".
  const DomainId unnamed = topology.Find("");
  if (!(scored - topology.labelled()).empty() && !scored.Intersects(topology.NodesIn(unnamed))) {
    ++domains;
  }
  if (unnamed != kNoDomain) {
    for (const auto& [node, count] : constraint.pods->by_node()) {
      if (topology.DomainOf(node) == kNoDomain && eligible.Contains(node)) counts[unnamed] += count;
    }
  }

  const Penalty penalty(constraint, domains);
  for (DomainId domain = 0; domain < counts.size(); ++domain) {
    const double amount = penalty.For(counts[domain]);
    topology.NodesIn(domain).ForEach([&](NodeId node) { penalties[node] += amount; });
  }
}

// The smallest penalty scores 100. Feasible nodes that are not `scored` get 0.
void ScoreByPenalty(const std::vector<double>& penalties, const NodeSet& scored,
                    const FeasibleNodes& nodes, absl::Span<int32_t> scores) {
  std::vector<int64_t> rounded(penalties.size());
  for (size_t node = 0; node < rounded.size(); ++node) {
    // Penalties are never negative, and std::llround would cost as much as the rest of the rule.
    rounded[node] = static_cast<int64_t>(penalties[node] + 0.5);  // NOLINT(*-incorrect-roundings)
  }
  const auto scale = [](int64_t penalty, ScoreRange range) {
    return range.most == 0 ? kMaxScore
                           : kMaxScore * (range.most + range.least - penalty) / range.most;
  };
  if (scored.size() == nodes.list.size()) return Normalize(rounded, nodes.list, scores, scale);

  std::vector<int32_t> of_scored(scored.size());
  Normalize(rounded, scored.ToList(), absl::MakeSpan(of_scored), scale);
  auto next = of_scored.begin();
  for (size_t i = 0; i < scores.size(); ++i) {
    scores[i] = scored.Contains(nodes.list[i]) ? *next++ : 0;
  }
}

class PodTopologySpread final : public Rule {
 public:
  explicit PodTopologySpread(const ClusterIndex& index) : nodes_(index.nodes()) {}

  absl::string_view name() const override { return "PodTopologySpread"; }

  void Filter(const Candidate& candidate, Sieve& sieve) const override {
    const PodTemplate& pod = candidate.pod;
    for (const SpreadConstraint& constraint : pod.spread) {
      if (!constraint.hard) continue;
      if (sieve.KeepOnly(constraint.pods->topology().labelled(), kUnlabelled)) {
        sieve.RetryOn(Signal::kNodeLabels);
      }
      if (sieve.Reject(SkewedNodes(constraint, Eligible(pod, constraint)), kSkewed)) {
        sieve.RetryOn(constraint.pods->rose());
        sieve.RetryOn(constraint.pods->fell());
        sieve.RetryOn(Signal::kNodeLabels);
        if (constraint.honors_taints) sieve.RetryOn(Signal::kNodeTaints);
      }
    }
  }

  bool Score(const Candidate& candidate, const FeasibleNodes& nodes,
             absl::Span<int32_t> scores) const override {
    const PodTemplate& pod = candidate.pod;
    if (std::all_of(pod.spread.begin(), pod.spread.end(), [](auto& each) { return each.hard; })) {
      return false;
    }
    const NodeSet scored = nodes.set & NodesWithKeys(pod, /*hard=*/false);
    if (scored.empty()) return false;
    std::vector<double> penalties(nodes_.id_limit());
    for (const SpreadConstraint& constraint : pod.spread) {
      if (constraint.hard) continue;
      if (constraint.pods->topology().key() == kHostnameLabel) {
        AddHostPenalties(constraint, scored, penalties);
      } else {
        AddDomainPenalties(constraint, scored, Eligible(pod, constraint), penalties);
      }
    }
    ScoreByPenalty(penalties, scored, nodes, scores);
    return true;
  }

 private:
  NodeSet NodesWithKeys(const PodTemplate& pod, bool hard) const {
    NodeSet nodes = nodes_.all();
    if (pod.spread_by_default) return nodes;
    for (const SpreadConstraint& constraint : pod.spread) {
      if (constraint.hard == hard) nodes &= constraint.pods->topology().labelled();
    }
    return nodes;
  }

  NodeSet Eligible(const PodTemplate& pod, const SpreadConstraint& constraint) const {
    NodeSet nodes = NodesWithKeys(pod, constraint.hard);
    if (constraint.honors_node_affinity) nodes &= pod.node_affinity->Matching(nodes_);
    if (constraint.honors_taints) nodes -= NodesRepelling(*pod.tolerations, nodes_);
    return nodes;
  }

  const NodeTable& nodes_;
};

}  // namespace

std::unique_ptr<Rule> MakePodTopologySpread(const ClusterIndex& index) {
  return std::make_unique<PodTopologySpread>(index);
}

}  // namespace pinnace::scheduling
