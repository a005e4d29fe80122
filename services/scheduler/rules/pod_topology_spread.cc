// Keeps the pods that a selector matches even across domains. Terminating pods do not count.
//
// A hard constraint rejects a node if its domain would then exceed the emptiest by more than
// maxSkew. Soft constraints score a node by the pods in its domains, fewest first.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <vector>

#include "libs/object/well_known.h"
#include "services/scheduler/rules/rules.h"
#include "services/scheduler/rules/spread_counts.h"

namespace pinnace::scheduler {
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
  // Under the hostname key each node is a domain, whatever its label says.
  static Penalty ByHost(const SpreadConstraint& constraint, const NodeSet& scored, NodeId limit) {
    std::vector<int32_t> counts(limit);
    for (const auto& [node, count] : constraint.pods->by_node()) counts[node] = count;
    return {constraint, std::move(counts), scored.size(), /*by_host=*/true};
  }

  static Penalty ByDomain(const SpreadConstraint& constraint, const NodeSet& scored,
                          const NodeSet& eligible) {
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
        if (topology.DomainOf(node) == kNoDomain && eligible.Contains(node)) {
          counts[unnamed] += count;
        }
      }
    }
    return {constraint, std::move(counts), domains, /*by_host=*/false};
  }

  bool by_host() const { return by_host_; }
  const Tally& pods() const { return *pods_; }

  double On(NodeId node) const {
    const DomainId domain = pods_->topology().DomainOf(node);
    return domain == kNoDomain ? 0 : counts_[by_host_ ? node : domain] * per_pod_ + base_;
  }

 private:
  Penalty(const SpreadConstraint& constraint, std::vector<int32_t> counts, size_t domains,
          bool by_host)
      : pods_(&*constraint.pods),
        counts_(std::move(counts)),
        by_host_(by_host),
        per_pod_(std::log(static_cast<double>(domains + 2))),
        base_(constraint.max_skew - 1) {}

  const Tally* pods_;
  std::vector<int32_t> counts_;
  bool by_host_;
  double per_pod_;
  double base_;
};

// Sorts nodes into classes whose members have the same penalty, so that each is worked out once.
// Usually there is one for each zone, and one for each node that has a matching pod.
struct NodeClasses {
  static constexpr uint32_t kUnscored = 0;

  NodeClasses(const std::vector<Penalty>& penalties, const NodeSet& scored, NodeId limit)
      : of(limit, kUnscored) {
    const Topology* zones = nullptr;
    NodeSet alike = scored;
    for (const Penalty& penalty : penalties) {
      const Topology& topology = penalty.pods().topology();
      if (penalty.by_host()) {
        alike &= topology.labelled();
        for (const auto& [node, count] : penalty.pods().by_node()) alike.Erase(node);
      } else if (std::exchange(zones, &topology) != nullptr) {
        alike = {};
      }
    }
    (scored - alike).ForEach([&](NodeId node) { of[node] = NewClass(node); });
    if (zones == nullptr) {
      AddClass(alike);
      return;
    }
    AddClass(alike - zones->labelled());
    for (DomainId domain = 0; domain < zones->domain_limit(); ++domain) {
      AddClass(alike.Within(zones->NodesIn(domain)));
    }
  }

  uint32_t NewClass(NodeId example) {
    examples.push_back(example);
    return examples.size();
  }

  template <typename Set>
  void AddClass(const Set& nodes) {
    uint32_t id = kUnscored;
    nodes.ForEach([&](NodeId node) { of[node] = id = id == kUnscored ? NewClass(node) : id; });
  }

  std::vector<uint32_t> of;      // By node.
  std::vector<NodeId> examples;  // A member of each class, from 1 on.
};

// The smallest penalty scores 100.
std::vector<int32_t> ScoresOf(const NodeClasses& classes, const std::vector<Penalty>& penalties) {
  std::vector<int64_t> sums;
  sums.reserve(classes.examples.size());
  for (const NodeId node : classes.examples) {
    double sum = 0;
    for (const Penalty& penalty : penalties) sum += penalty.On(node);
    // It is never negative, and std::llround would cost as much as the rest of the rule.
    sums.push_back(static_cast<int64_t>(sum + 0.5));  // NOLINT(*-incorrect-roundings)
  }
  const auto [least, most] = std::ranges::minmax(sums);
  std::vector<int32_t> scores = {0};
  scores.reserve(sums.size() + 1);
  for (const int64_t sum : sums) {
    scores.push_back(
        static_cast<int32_t>(most == 0 ? kMaxScore : kMaxScore * (most + least - sum) / most));
  }
  return scores;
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
    std::vector<Penalty> penalties;
    for (const SpreadConstraint& constraint : pod.spread) {
      if (constraint.hard) continue;
      penalties.push_back(
          constraint.pods->topology().key() == kHostnameLabel
              ? Penalty::ByHost(constraint, scored, nodes_.id_limit())
              : Penalty::ByDomain(constraint, scored, EligibleNodes(pod, constraint, nodes_)));
    }
    const NodeClasses classes(penalties, scored, nodes_.id_limit());
    const std::vector<int32_t> by_class = ScoresOf(classes, penalties);
    for (size_t i = 0; i < scores.size(); ++i) scores[i] = by_class[classes.of[nodes.list[i]]];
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

}  // namespace pinnace::scheduler
