// Prefers the node on which CPU and memory, or the profile's resources, would be used in the most
// equal shares. It has no opinion on a pod that requests none of them.

#include <cstdint>
#include <memory>
#include <vector>

#include <absl/algorithm/container.h>

#include "services/scheduler/rules/load_memo.h"
#include "services/scheduler/rules/resource_scores.h"
#include "services/scheduler/rules/rules.h"

namespace pinnace::scheduler {
namespace {

// The score of every node for one set of requests, as LoadMemo keeps it.
struct BalanceAnswers {
  void Resize(const Requests& /*requests*/, NodeId nodes) { scores.resize(nodes); }
  void Sweep(const ScoredResources& resources, const Requests& requests, const NodeLoads& loads) {
    SweepBalanceScores(resources, requests, loads, scores);
  }
  void Update(const ScoredResources& resources, const Requests& requests, const NodeLoad& load,
              NodeId node) {
    scores[node] = BalanceScore(resources, requests, load);
  }

  std::vector<uint8_t> scores;
};

class BalancedAllocation final : public Rule {
 public:
  BalancedAllocation(const ClusterIndex& index, const RuleOptions& options)
      : memo_(index.loads(), options.balanced) {}

  absl::string_view name() const override { return "NodeResourcesBalancedAllocation"; }

  bool Score(const Candidate& candidate, const FeasibleNodes& nodes,
             absl::Span<int32_t> scores) const override {
    const Requests& requests = *candidate.pod.requests;
    const auto wanted = [&](const ScoredResource& each) { return requests.Of(each.name) != 0; };
    if (absl::c_none_of(memo_.options(), wanted)) return false;
    const BalanceAnswers& answers = memo_.For(requests);
    nodes.Gather(answers.scores, scores);
    return true;
  }

 private:
  mutable LoadMemo<BalanceAnswers, ScoredResources> memo_;
};

}  // namespace

std::unique_ptr<Rule> MakeBalancedAllocation(const ClusterIndex& index,
                                             const RuleOptions& options) {
  return std::make_unique<BalancedAllocation>(index, options);
}

}  // namespace pinnace::scheduler
