// A node must have room for one more pod and for all that it requests; it is told every resource
// that is short. The score is LeastAllocated: the share of CPU and memory that would stay free.

#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include <absl/numeric/int128.h>
#include <absl/strings/str_cat.h>

#include "services/scheduler/rules/load_memo.h"
#include "services/scheduler/rules/rules.h"

namespace pinnace::scheduling {
namespace {

int FreeShare(absl::int128 requested, int64_t allocatable) {
  if (requested >= allocatable) return 0;
  const int64_t free = allocatable - static_cast<int64_t>(requested);
  // Wide division is slow, and needed only beyond 80 petabytes.
  if (free <= std::numeric_limits<int64_t>::max() / kMaxScore) {
    return static_cast<int>(free * kMaxScore / allocatable);
  }
  return static_cast<int>(absl::int128(free) * kMaxScore / allocatable);
}

// A resource that the node does not have is left out of the mean.
int LeastAllocated(const CpuAndMemory& request, const NodeLoad& load) {
  const int sum = FreeShare(load.padded_cpu + request.cpu, load.allocatable.cpu) +
                  FreeShare(load.padded_memory + request.memory, load.allocatable.memory);
  return load.allocatable.cpu > 0 && load.allocatable.memory > 0 ? sum / 2 : sum;
}

template <typename Map>
typename Map::mapped_type AmountIn(const Map& amounts, const std::string& name) {
  const auto found = amounts.find(name);
  return found == amounts.end() ? 0 : found->second;
}

struct FitAnswers {
  void Resize(const Requests& requests, NodeId nodes) {
    short_of_other.resize(requests.others.size());
    scores.resize(nodes);
  }

  void Update(const Requests& requests, const NodeLoad& load, NodeId node) {
    bool exceeds_allocatable = false;
    const auto check = [&](NodeSet& short_of, int64_t request, absl::int128 taken,
                           int64_t allocatable) {
      short_of.Set(node, request > 0 && taken + request > allocatable);
      exceeds_allocatable |= request > allocatable;
    };
    check(full, 1, load.pods, load.max_pods);
    check(short_of_cpu, requests.exact.cpu, load.cpu, load.allocatable.cpu);
    check(short_of_memory, requests.exact.memory, load.memory, load.allocatable.memory);
    auto short_of = short_of_other.begin();
    for (const auto& [name, amount] : requests.others) {
      check(*short_of++, amount, AmountIn(load.other_requested, name),
            AmountIn(load.other_allocatable, name));
    }
    too_small.Set(node, exceeds_allocatable);
    scores[node] = LeastAllocated(requests.padded_incoming, load);
  }

  NodeSet full;
  NodeSet short_of_cpu;
  NodeSet short_of_memory;
  std::vector<NodeSet> short_of_other;  // In the order of Requests::others.
  NodeSet too_small;                    // Even if it were empty.
  std::vector<uint8_t> scores;
};

class NodeResourcesFit final : public Rule {
 public:
  explicit NodeResourcesFit(const ClusterIndex& index) : memo_(index.loads()) {}

  absl::string_view name() const override { return "NodeResourcesFit"; }

  void Filter(const Candidate& candidate, Sieve& sieve) const override {
    const Requests& requests = *candidate.pod.requests;
    const FitAnswers& answers = memo_.For(requests);
    const NodeSet reached = sieve.remaining();
    sieve.AddReason(answers.full, "Too many pods");
    sieve.AddReason(answers.short_of_cpu, "Insufficient cpu");
    sieve.AddReason(answers.short_of_memory, "Insufficient memory");
    auto short_of = answers.short_of_other.begin();
    for (const auto& [resource, amount] : requests.others) {
      sieve.AddReason(*short_of++, absl::StrCat("Insufficient ", resource));
    }
    const NodeSet rejected = reached - sieve.remaining();
    if (rejected.empty()) return;
    sieve.RetryOn(Signal::kNodeAllocatable);
    if (!(rejected - answers.too_small).empty()) sieve.RetryOn(Signal::kResourcesFreed);
  }

  bool Score(const Candidate& candidate, const FeasibleNodes& nodes,
             absl::Span<int32_t> scores) const override {
    const FitAnswers& answers = memo_.For(*candidate.pod.requests);
    for (size_t i = 0; i < scores.size(); ++i) scores[i] = answers.scores[nodes.list[i]];
    return true;
  }

 private:
  mutable LoadMemo<FitAnswers> memo_;
};

}  // namespace

std::unique_ptr<Rule> MakeNodeResourcesFit(const ClusterIndex& index) {
  return std::make_unique<NodeResourcesFit>(index);
}

}  // namespace pinnace::scheduling
