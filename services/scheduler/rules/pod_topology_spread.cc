// Keeps the pods that a selector matches even across domains. Terminating pods do not count.
//
// A hard constraint rejects a node if its domain would then exceed the emptiest by more than
// maxSkew. Soft constraints score a node by the pods in its domains, fewest first.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <vector>

#include "libs/api/well_known.h"
#include "services/scheduler/rules/normalize.h"
#include "services/scheduler/rules/rules.h"
#include "services/scheduler/rules/spread_counts.h"

namespace pinnace::scheduling {
namespace {

constexpr char kSkewed[] = "node(s) didn't match pod topology spread constraints";
constexpr char kUnlabelled[] =
    "node(s) didn't match pod topology spread constraints (missing required label)";

NodeSet SkewedNodes(const SpreadConstraint& constraint, const NodeSet& eligible) {
  const Evenness evenness = MeasureEvenness(constraint, eligible);
  NodeSet skewed;
  for (DomainId domain = 0; domain < evenness.counts.size(); ++domain) {
    if (evenness.SkewWith(domain) > constraint.max_skew) {
      skewed |= constraint.pods->topology().NodesIn(domain);
    }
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
  NodeSet empty = scored & constraint.pods->topology().labelled();
  for (const auto& [node, count] : constraint.pods->by_node()) {
    if (empty.Contains(node)) penalties[node] += penalty.For(count);
    empty.Erase(node);
  }
  if (penalty.For(0) != 0) empty.ForEach([&](NodeId node) { penalties[node] += penalty.For(0); });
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
      if (pod.spread_by_default) sieve.RetryOn(Signal::kPeerSelectors);
      if (sieve.KeepOnly(constraint.pods->topology().labelled(), kUnlabelled)) {
        sieve.RetryOn(Signal::kNodeLabels);
      }
      if (sieve.RejectCrowded(SkewedNodes(constraint, EligibleNodes(pod, constraint, nodes_)),
                              kSkewed)) {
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
    const NodeSet scored = nodes.set & NodesWithKeys(pod, /*hard=*/false, nodes_);
    if (scored.empty()) return false;
    std::vector<double> penalties(nodes_.id_limit());
    for (const SpreadConstraint& constraint : pod.spread) {
      if (constraint.hard) continue;
      if (constraint.pods->topology().key() == kHostnameLabel) {
        AddHostPenalties(constraint, scored, penalties);
      } else {
        AddDomainPenalties(constraint, scored, EligibleNodes(pod, constraint, nodes_), penalties);
      }
    }
    ScoreByPenalty(penalties, scored, nodes, scores);
    return true;
  }

 private:
  const NodeTable& nodes_;
};

}  // namespace

std::unique_ptr<Rule> MakePodTopologySpread(const ClusterIndex& index,
                                            const RuleOptions& /*options*/) {
  return std::make_unique<PodTopologySpread>(index);
}

}  // namespace pinnace::scheduling
