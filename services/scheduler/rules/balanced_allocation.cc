// Prefers the node on which CPU and memory would be used in the most equal shares. It has no
// opinion on a pod that requests neither.

#include <cmath>
#include <cstdint>
#include <memory>
#include <vector>

#include <absl/numeric/int128.h>

#include "services/scheduler/rules/load_memo.h"
#include "services/scheduler/rules/rules.h"

namespace pinnace::scheduling {
namespace {

double UsedShare(absl::int128 requested, int64_t allocatable) {
  if (requested >= allocatable) return 1;
  return static_cast<double>(static_cast<int64_t>(requested)) / static_cast<double>(allocatable);
}

int Balance(const CpuAndMemory& request, const NodeLoad& load) {
  if (load.allocatable.cpu == 0 || load.allocatable.memory == 0) return kMaxScore;
  const double cpu = UsedShare(load.cpu + request.cpu, load.allocatable.cpu);
  const double memory = UsedShare(load.memory + request.memory, load.allocatable.memory);
  const double deviation = std::abs(cpu - memory) / 2;
  return static_cast<int>((1 - deviation) * kMaxScore);
}

struct BalanceAnswers {
  void Resize(const Requests& /*requests*/, NodeId nodes) { scores.resize(nodes); }
  void Update(const Requests& requests, const NodeLoad& load, NodeId node) {
    scores[node] = Balance(requests.exact, load);
  }

  std::vector<uint8_t> scores;
};

class BalancedAllocation final : public Rule {
 public:
  explicit BalancedAllocation(const ClusterIndex& index) : memo_(index.loads()) {}

  absl::string_view name() const override { return "NodeResourcesBalancedAllocation"; }

  bool Score(const Candidate& candidate, const FeasibleNodes& nodes,
             absl::Span<int32_t> scores) const override {
    const Requests& requests = *candidate.pod.requests;
    if (requests.exact.cpu == 0 && requests.exact.memory == 0) return false;
    const BalanceAnswers& answers = memo_.For(requests);
    for (size_t i = 0; i < scores.size(); ++i) scores[i] = answers.scores[nodes.list[i]];
    return true;
  }

 private:
  mutable LoadMemo<BalanceAnswers> memo_;
};

}  // namespace

std::unique_ptr<Rule> MakeBalancedAllocation(const ClusterIndex& index) {
  return std::make_unique<BalancedAllocation>(index);
}

}  // namespace pinnace::scheduling
