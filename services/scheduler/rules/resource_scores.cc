#include "services/scheduler/rules/resource_scores.h"

#include <cmath>
#include <limits>

#include <absl/container/inlined_vector.h>

#include "services/scheduler/rules/rule.h"

namespace pinnace::scheduler {
namespace {

using Strategy = FitOptions::Strategy;

// How much of one resource would be used on a node.
struct Share {
  int64_t used = 0;   // Never more than `whole`.
  int64_t whole = 0;  // 0 for a resource that is left out.
};

Share ShareWithPod(const std::string& name, const Requests& requests, const NodeLoad& load,
                   bool padded) {
  Usage usage = load.Of(name);
  const int64_t request = requests.Of(name);
  if (name == "cpu") {
    usage.requested = padded ? load.padded_cpu + requests.padded_incoming.cpu : load.cpu + request;
  } else if (name == "memory") {
    usage.requested =
        padded ? load.padded_memory + requests.padded_incoming.memory : load.memory + request;
  } else if (request != 0 || name == "ephemeral-storage") {
    usage.requested += request;
  } else {
    return {};
  }
  return {static_cast<int64_t>(std::min<absl::int128>(usage.requested, usage.allocatable)),
          usage.allocatable};
}

int64_t Percent(int64_t part, int64_t whole) {
  // Wide division is slow, and needed only beyond 80 petabytes.
  if (part <= std::numeric_limits<int64_t>::max() / kMaxScore) return part * kMaxScore / whole;
  return static_cast<int64_t>(absl::int128(part) * kMaxScore / whole);
}

// Returns the score at `utilization` on the line through the shape's points.
int64_t ValueAt(const std::vector<FitOptions::Point>& shape, int64_t utilization) {
  if (utilization <= shape.front().utilization) return shape.front().score;
  for (size_t i = 1; i < shape.size(); ++i) {
    const FitOptions::Point& left = shape[i - 1];
    const FitOptions::Point& right = shape[i];
    if (utilization > right.utilization) continue;
    return left.score + (right.score - left.score) * (utilization - left.utilization) /
                            (right.utilization - left.utilization);
  }
  return shape.back().score;
}

}  // namespace

int FitScore(const FitOptions& options, const Requests& requests, const NodeLoad& load) {
  const bool shaped = options.strategy == Strategy::kRequestedToCapacityRatio;
  int64_t sum = 0;
  int64_t weights = 0;
  for (const auto& [name, weight] : options.resources) {
    const auto [used, whole] = ShareWithPod(name, requests, load, /*padded=*/true);
    if (whole <= 0) continue;
    const int64_t part = options.strategy == Strategy::kLeastAllocated ? whole - used : used;
    int64_t score = Percent(part, whole);
    if (shaped) score = ValueAt(options.shape, score);
    if (shaped && score == 0) continue;
    sum += score * weight;
    weights += weight;
  }
  if (weights == 0) return 0;
  // RequestedToCapacityRatio rounds the mean to the nearest whole number. The others round down.
  return static_cast<int>(shaped ? (2 * sum + weights) / (2 * weights) : sum / weights);
}

int BalanceScore(const ScoredResources& resources, const Requests& requests, const NodeLoad& load) {
  absl::InlinedVector<double, 4> shares;
  double total = 0;
  for (const ScoredResource& resource : resources) {
    const auto [used, whole] = ShareWithPod(resource.name, requests, load, /*padded=*/false);
    if (whole <= 0) continue;
    const double share = static_cast<double>(used) / static_cast<double>(whole);
    shares.push_back(share);
    total += share;
  }
  double deviation = 0;
  if (shares.size() == 2) {
    deviation = std::abs(shares[0] - shares[1]) / 2;
  } else if (shares.size() > 2) {
    const auto count = static_cast<double>(shares.size());
    for (const double share : shares) {
      deviation += (share - total / count) * (share - total / count);
    }
    deviation = std::sqrt(deviation / count);
  }
  return static_cast<int>((1 - deviation) * kMaxScore);
}

}  // namespace pinnace::scheduler
