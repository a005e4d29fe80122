#include "services/scheduler/rules/resource_sweeps.h"

#include <algorithm>
#include <cmath>

#include "services/scheduler/rules/rule.h"

namespace pinnace::scheduler {
namespace {

// One resource of one node, with the pod on it.
struct Filling {
  double whole;
  double used;
  double padded;
};

// Whether only CPU and memory are scored and requested, with equal weights, in amounts that doubles
// hold exactly.
bool IsUsual(const ScoredResources& resources, const Requests& requests) {
  const auto [least, most] =
      std::minmax({requests.exact.cpu, requests.exact.memory, requests.padded_incoming.cpu,
                   requests.padded_incoming.memory});
  return resources.size() == 2 && resources[0].name == "cpu" && resources[1].name == "memory" &&
         resources[0].weight == 1 && resources[1].weight == 1 && requests.others.empty() &&
         least >= 0 && most < ResourceColumns::kLimit;
}

// Scores every node. So that the compiler can vectorise it, the loop has no branch, and all that it
// reads is in locals, which `scores` cannot alias.
template <typename Score>
void SweepNodes(const Requests& requests, const NodeLoads& loads, absl::Span<uint8_t> scores,
                Score score) {
  const auto reader = [](const ResourceColumns& columns, int64_t exact, int64_t padded) {
    return [whole = columns.whole.data(), used = columns.used.data(),
            padded_used = columns.padded.data(), exact = static_cast<double>(exact),
            padded = static_cast<double>(padded)](size_t node) {
      return Filling{whole[node], used[node] + exact, padded_used[node] + padded};
    };
  };
  const auto cpu_of = reader(loads.cpu(), requests.exact.cpu, requests.padded_incoming.cpu);
  const auto memory_of =
      reader(loads.memory(), requests.exact.memory, requests.padded_incoming.memory);
  for (size_t node = 0; node < scores.size(); ++node) {
    Filling cpu = cpu_of(node);
    Filling memory = memory_of(node);
    const double least_free = std::min(cpu.whole - cpu.used, memory.whole - memory.used);
    cpu.whole = std::max(cpu.whole, 1.0);
    memory.whole = std::max(memory.whole, 1.0);
    const double result = score(cpu, memory);
    scores[node] = static_cast<uint8_t>(static_cast<int>(least_free > 0 ? result : kUnswept));
  }
}

}  // namespace

void SweepFitScores(const FitOptions& options, const Requests& requests, const NodeLoads& loads,
                    std::vector<uint8_t>& scores) {
  scores.assign(loads.id_limit(), kUnswept);
  if (options.strategy != FitOptions::Strategy::kLeastAllocated ||
      !IsUsual(options.resources, requests)) {
    return;
  }
  SweepNodes(requests, loads, absl::MakeSpan(scores), [](Filling cpu, Filling memory) {
    const auto percent_free = [](Filling each) {
      return static_cast<int>(std::max(each.whole - each.padded, 0.0) * kMaxScore / each.whole);
    };
    return (percent_free(cpu) + percent_free(memory)) * 0.5;
  });
}

void SweepBalanceScores(const ScoredResources& resources, const Requests& requests,
                        const NodeLoads& loads, std::vector<uint8_t>& scores) {
  scores.assign(loads.id_limit(), kUnswept);
  if (!IsUsual(resources, requests)) return;
  SweepNodes(requests, loads, absl::MakeSpan(scores), [](Filling cpu, Filling memory) {
    return (1 - std::abs(cpu.used / cpu.whole - memory.used / memory.whole) / 2) * kMaxScore;
  });
}

}  // namespace pinnace::scheduler
