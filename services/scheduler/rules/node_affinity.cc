// A node must meet the nodeSelector and one of the required terms. Its score is the sum of the
// weights of the preferred terms that it meets, as a share of the best such sum. A profile may
// add terms of both sorts to every pod's.

#include <memory>
#include <vector>

#include <absl/algorithm/container.h>

#include "services/scheduler/rules/normalize.h"
#include "services/scheduler/rules/rules.h"

namespace pinnace::scheduler {
namespace {

class NodeAffinity final : public Rule {
 public:
  NodeAffinity(const ClusterIndex& index, const RuleOptions& options)
      : nodes_(index.nodes()), added_(NodeAffinityTerms::Of(options.added_affinity)) {}

  absl::string_view name() const override { return "NodeAffinity"; }

  // When every required term names a node, Kubernetes looks at no other node.
  void PreFilter(const Candidate& candidate, Sieve& sieve) const override {
    const auto& required = candidate.pod.node_affinity->required;
    if (!required || required->empty() ||
        absl::c_any_of(*required, [](const NodeTerm& term) { return term.names().empty(); })) {
      return;
    }
    NodeSet named;
    bool possible = false;
    for (const NodeTerm& term : *required) {
      if (term.names().size() > 1) continue;  // No node has two names.
      possible = true;
      named |= nodes_.NodesNamed(*term.names().begin());
    }
    if (!possible) {
      sieve.RefusePod("pod affinity terms conflict");
      return;
    }
    sieve.KeepOnly(named, "node(s) didn't satisfy plugin(s) [NodeAffinity]");
  }

  void Filter(const Candidate& candidate, Sieve& sieve) const override {
    if (added_.required) {
      KeepMatching(added_, "node(s) didn't match scheduler-enforced node affinity", sieve);
    }
    KeepMatching(*candidate.pod.node_affinity, "node(s) didn't match Pod's node affinity/selector",
                 sieve);
  }

  bool Score(const Candidate& candidate, const FeasibleNodes& nodes,
             absl::Span<int32_t> scores) const override {
    const auto& preferred = candidate.pod.node_affinity->preferred;
    if (preferred.empty() && added_.preferred.empty()) return false;
    std::vector<int64_t> sums(nodes_.id_limit());
    for (const auto* terms : {&added_.preferred, &preferred}) {
      for (const NodeAffinityTerms::Preference& each : *terms) {
        each.term.Matching(nodes_).ForEach([&](NodeId node) { sums[node] += each.weight; });
      }
    }
    Normalize(sums, nodes.list, scores, [](int64_t sum, ScoreRange range) {
      return range.most == 0 ? 0 : kMaxScore * sum / range.most;
    });
    return true;
  }

 private:
  void KeepMatching(const NodeAffinityTerms& terms, absl::string_view reason, Sieve& sieve) const {
    const bool rejected = sieve.KeepOnly(terms.Matching(nodes_), reason);
    if (rejected) sieve.RetryOn(Signal::kNodeLabels);
  }

  const NodeTable& nodes_;
  const NodeAffinityTerms added_;
};

}  // namespace

std::unique_ptr<Rule> MakeNodeAffinity(const ClusterIndex& index, const RuleOptions& options) {
  return std::make_unique<NodeAffinity>(index, options);
}

}  // namespace pinnace::scheduler
