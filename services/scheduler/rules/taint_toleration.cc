// A NoSchedule or NoExecute taint keeps out the pods that do not tolerate it. A node scores lower
// for each PreferNoSchedule taint that is not tolerated, down to 0 for the node that has most.

#include <algorithm>
#include <memory>
#include <vector>

#include <absl/algorithm/container.h>

#include "libs/views/taints.h"
#include "services/scheduler/rules/normalize.h"
#include "services/scheduler/rules/rules.h"

namespace pinnace::scheduler {
namespace {

class TaintToleration final : public Rule {
 public:
  explicit TaintToleration(const ClusterIndex& index) : nodes_(index.nodes()) {}

  absl::string_view name() const override { return "TaintToleration"; }

  void Filter(const Candidate& candidate, Sieve& sieve) const override {
    const NodeSet tainted = NodesWithUntoleratedTaints(*candidate.pod.tolerations, nodes_);
    const bool rejected = sieve.Reject(tainted, "node(s) had untolerated taint(s)");
    if (rejected) sieve.RetryOn(Signal::kNodeTaints);
  }

  bool Score(const Candidate& candidate, const FeasibleNodes& nodes,
             absl::Span<int32_t> scores) const override {
    std::vector<int64_t> untolerated;
    for (const auto& [key, tainted] : nodes_.taints()) {
      if (tainted.taint.effect() != kPreferNoSchedule ||
          FindToleration(*candidate.pod.tolerations, tainted.taint) != nullptr) {
        continue;
      }
      untolerated.resize(nodes_.id_limit());
      tainted.nodes.ForEach([&](NodeId node) { ++untolerated[node]; });
    }
    if (untolerated.empty()) {
      absl::c_fill(scores, kMaxScore);
      return true;
    }
    Normalize(untolerated, nodes.list, scores, [](int64_t taints, ScoreRange range) {
      return range.most == 0 ? kMaxScore : kMaxScore - kMaxScore * taints / range.most;
    });
    return true;
  }

 private:
  const NodeTable& nodes_;
};

}  // namespace

std::unique_ptr<Rule> MakeTaintToleration(const ClusterIndex& index,
                                          const RuleOptions& /*options*/) {
  return std::make_unique<TaintToleration>(index);
}

}  // namespace pinnace::scheduler
