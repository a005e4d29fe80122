// A node must have room for one more pod, and for all that the pod requests. A rejected node gets a
// reason for each resource that is short. resource_scores.h explains the score.

#include <cstdint>
#include <memory>
#include <vector>

#include <absl/strings/str_cat.h>

#include "services/scheduler/rules/load_memo.h"
#include "services/scheduler/rules/resource_scores.h"
#include "services/scheduler/rules/rules.h"

namespace pinnace::scheduler {
namespace {

// What each node is short of, and its score, for one set of requests, as LoadMemo keeps them.
struct FitAnswers {
  void Resize(const Requests& requests, NodeId nodes) {
    short_of_other.resize(requests.others.size());
    scores.resize(nodes);
  }

  void Sweep(const FitOptions& options, const Requests& requests, const NodeLoads& loads) {
    for (NodeSet* nodes : {&full, &short_of_cpu, &short_of_memory, &too_small}) *nodes = {};
    SweepFitScores(options, requests, loads, scores);
  }

  void Update(const FitOptions& options, const Requests& requests, const NodeLoad& load,
              NodeId node) {
    bool exceeds_allocatable = false;
    const auto check = [&](NodeSet& short_of, int64_t request, absl::int128 taken,
                           int64_t allocatable) {
      short_of.Set(node, request > 0 && taken + request > allocatable);
      exceeds_allocatable |= request > allocatable;
    };
    // Kubernetes tries preemption even on a node that takes no pods at all.
    full.Set(node, load.pods >= load.max_pods);
    check(short_of_cpu, requests.exact.cpu, load.cpu, load.allocatable.cpu);
    check(short_of_memory, requests.exact.memory, load.memory, load.allocatable.memory);
    auto short_of = short_of_other.begin();
    for (const auto& [name, amount] : requests.others) {
      const Usage usage = load.Of(name);
      const int64_t request = options.Ignores(name) ? 0 : amount;
      check(*short_of, request, usage.requested, usage.allocatable);
      ++short_of;
    }
    too_small.Set(node, exceeds_allocatable);
    scores[node] = FitScore(options, requests, load);
  }

  NodeSet full;
  NodeSet short_of_cpu;
  NodeSet short_of_memory;
  std::vector<NodeSet> short_of_other;  // In the order of Requests::others.
  NodeSet too_small;                    // These nodes lack room even with no pod on them.
  std::vector<uint8_t> scores;
};

class NodeResourcesFit final : public Rule {
 public:
  NodeResourcesFit(const ClusterIndex& index, const RuleOptions& options)
      : memo_(index.loads(), options.fit) {}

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
      sieve.AddReason(*short_of, absl::StrCat("Insufficient ", resource));
      ++short_of;
    }
    const NodeSet rejected = reached - sieve.remaining();
    if (rejected.empty()) return;
    sieve.RetryOn(Signal::kNodeAllocatable);
    const NodeSet crowded = rejected - answers.too_small;
    sieve.NoteCrowded(crowded);
    if (!crowded.empty()) sieve.RetryOn(Signal::kResourcesFreed);
  }

  bool Score(const Candidate& candidate, const FeasibleNodes& nodes,
             absl::Span<int32_t> scores) const override {
    const FitAnswers& answers = memo_.For(*candidate.pod.requests);
    nodes.Gather(answers.scores, scores);
    return true;
  }

 private:
  mutable LoadMemo<FitAnswers, FitOptions> memo_;
};

}  // namespace

std::unique_ptr<Rule> MakeNodeResourcesFit(const ClusterIndex& index, const RuleOptions& options) {
  return std::make_unique<NodeResourcesFit>(index, options);
}

}  // namespace pinnace::scheduler
