// Spreads the pods that a selector matches evenly across domains. Terminating pods do not count.
//
// A hard constraint rejects a node if its domain would then exceed the emptiest by more than
// maxSkew. Soft constraints score a node by the pods in its domains, fewest first.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/container/inlined_vector.h>

#include "libs/object/well_known.h"
#include "services/scheduler/rules/rules.h"
#include "services/scheduler/rules/spread_counts.h"

namespace pinnace::scheduler {
namespace {

constexpr char kSkewed[] = "node(s) didn't match pod topology spread constraints";
constexpr char kUnlabelled[] =
    "node(s) didn't match pod topology spread constraints (missing required label)";

// Returns the nodes in the domains where one more pod would exceed the constraint's maxSkew.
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

// The raw score that one soft constraint gives a node, where lower is better. A pod weighs more
// when there are more domains to choose from, and a larger maxSkew makes the differences between
// nodes count for less.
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

    // Nodes without the key get no penalty, yet Kubernetes counts them into the domain named "".
    const DomainId unnamed = topology.Find("");
    const bool scores_unlabelled_nodes = !(scored - topology.labelled()).empty();
    if (scores_unlabelled_nodes && !scored.Intersects(topology.NodesIn(unnamed))) ++domains;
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
    if (domain == kNoDomain) return 0;
    const int32_t pods = counts_[by_host_ ? node : domain];
    return pods * per_pod_ + base_;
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
  std::vector<int32_t> counts_;  // The matching pods, by node if `by_host_`, and else by domain.
  bool by_host_;
  double per_pod_;
  double base_;
};

// The scored nodes, sorted into classes whose members have the same penalties, so that the score of
// a class is worked out once. Usually there is a class for each zone, and a class of its own for
// each node that has a matching pod.
struct NodeClasses {
  static constexpr uint32_t kUnscored = 0;

  // Puts all of `nodes` into one new class, unless there are none.
  template <typename Set>
  void AddClass(const Set& nodes) {
    uint32_t class_id = kUnscored;
    nodes.ForEach([&](NodeId node) {
      if (class_id == kUnscored) {
        class_id = NewClass(node);
      }
      class_of_node[node] = class_id;
    });
  }

  uint32_t NewClass(NodeId example) {
    examples.push_back(example);
    return examples.size();
  }

  std::vector<uint32_t> class_of_node;
  std::vector<NodeId> examples;  // examples[i] is a member of class i + 1.
};

NodeClasses ClassifyNodes(const std::vector<Penalty>& penalties, const NodeSet& scored,
                          NodeId limit) {
  // A node can share a class if every penalty by host treats it as an empty, labelled host.
  NodeSet alike = scored;
  absl::InlinedVector<const Topology*, 2> domain_topologies;
  for (const Penalty& penalty : penalties) {
    const Topology& topology = penalty.pods().topology();
    if (penalty.by_host()) {
      alike &= topology.labelled();
      for (const auto& [node, count] : penalty.pods().by_node()) alike.Erase(node);
    } else {
      domain_topologies.push_back(&topology);
    }
  }
  // Classes follow the domains of one topology only. With several, each node is scored alone.
  if (domain_topologies.size() > 1) alike = {};

  NodeClasses classes{.class_of_node = std::vector<uint32_t>(limit, NodeClasses::kUnscored)};
  const NodeSet alone = scored - alike;
  alone.ForEach([&](NodeId node) { classes.class_of_node[node] = classes.NewClass(node); });
  if (domain_topologies.empty()) {
    classes.AddClass(alike);
    return classes;
  }
  const Topology& topology = *domain_topologies.back();
  classes.AddClass(alike - topology.labelled());
  for (DomainId domain = 0; domain < topology.domain_limit(); ++domain) {
    classes.AddClass(alike.Within(topology.NodesIn(domain)));
  }
  return classes;
}

// Returns the score of each class, by class id. The smallest sum of penalties scores 100.
std::vector<int32_t> ScoresOf(const NodeClasses& classes, const std::vector<Penalty>& penalties) {
  std::vector<int64_t> sums;
  sums.reserve(classes.examples.size());
  for (const NodeId node : classes.examples) {
    double sum = 0;
    for (const Penalty& penalty : penalties) sum += penalty.On(node);
    // The sum is never negative, and std::llround would cost as much as the rest of the rule.
    sums.push_back(static_cast<int64_t>(sum + 0.5));  // NOLINT(*-incorrect-roundings)
  }
  const auto [least, most] = std::ranges::minmax(sums);
  std::vector<int32_t> scores = {0};  // The score of kUnscored.
  scores.reserve(sums.size() + 1);
  for (const int64_t sum : sums) {
    const int64_t score = most == 0 ? kMaxScore : kMaxScore * (most + least - sum) / most;
    scores.push_back(static_cast<int32_t>(score));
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

      const bool rejected_unlabelled =
          sieve.KeepOnly(constraint.pods->topology().labelled(), kUnlabelled);
      if (rejected_unlabelled) sieve.RetryOn(Signal::kNodeLabels);

      const NodeSet eligible = EligibleNodes(pod, constraint, nodes_);
      const bool rejected_skewed = sieve.RejectCrowded(SkewedNodes(constraint, eligible), kSkewed);
      if (rejected_skewed) {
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
    const auto is_hard = [](const SpreadConstraint& constraint) { return constraint.hard; };
    if (absl::c_all_of(pod.spread, is_hard)) return false;
    const NodeSet scored = nodes.set & NodesWithKeys(pod, /*hard=*/false, nodes_);
    if (scored.empty()) return false;
    std::vector<Penalty> penalties;
    for (const SpreadConstraint& constraint : pod.spread) {
      if (constraint.hard) continue;
      if (constraint.pods->topology().key() == kHostnameLabel) {
        penalties.push_back(Penalty::ByHost(constraint, scored, nodes_.id_limit()));
      } else {
        const NodeSet eligible = EligibleNodes(pod, constraint, nodes_);
        penalties.push_back(Penalty::ByDomain(constraint, scored, eligible));
      }
    }
    const NodeClasses classes = ClassifyNodes(penalties, scored, nodes_.id_limit());
    const std::vector<int32_t> by_class = ScoresOf(classes, penalties);
    for (size_t i = 0; i < scores.size(); ++i) {
      const uint32_t class_id = classes.class_of_node[nodes.list[i]];
      scores[i] = by_class[class_id];
    }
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
