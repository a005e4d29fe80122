#include "services/controller-manager/deployments/rollout.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include <absl/algorithm/container.h>

#include "libs/object/int_or_percent.h"

namespace pinnace::controller_manager {
namespace {

int ClampToReplicas(int64_t count) {
  return static_cast<int>(std::clamp<int64_t>(count, 0, std::numeric_limits<int32_t>::max()));
}

template <typename Count>
int64_t SumOverSets(const Rollout& rollout, Count count) {
  int64_t sum = 0;
  for (const ReplicaCounts& set : rollout.sets) sum += count(set);
  return sum;
}

int SizeOf(const ReplicaCounts& set) { return set.size; }
int PodsOf(const ReplicaCounts& set) { return set.pods; }
// Returns how many pods the ReplicaSet has or is about to have.
int SizeOrPodsOf(const ReplicaCounts& set) { return std::max(set.size, set.pods); }
// Returns how many available pods the ReplicaSet will keep. One that is being scaled down deletes
// its unavailable pods first.
int StayingAvailable(const ReplicaCounts& set) { return std::min(set.available, set.size); }

void ScaleDownOldSets(const Rollout& rollout, size_t new_set, std::vector<int>& sizes) {
  // Takes up to `budget` pods from the old ReplicaSets, the oldest first, and leaves each at least
  // `min_size_of(set)`.
  const auto scale_down = [&](int64_t budget, auto min_size_of) {
    for (size_t i = 0; i < sizes.size() && budget > 0; ++i) {
      if (i == new_set) continue;
      const int removable = sizes[i] - min_size_of(rollout.sets[i]);
      const int removed = ClampToReplicas(std::min<int64_t>(budget, removable));
      sizes[i] -= removed;
      budget -= removed;
    }
  };
  const int64_t min_available = rollout.min_available();
  // New pods that are not available yet may never be, so they do not stand in for old ones.
  const int new_unavailable = sizes[new_set] - StayingAvailable(rollout.sets[new_set]);
  const int64_t max_scaled_down = SumOverSets(rollout, SizeOf) - min_available - new_unavailable;
  if (max_scaled_down <= 0) return;

  // Unavailable pods go first, which costs no availability. Available ones follow if there are more
  // of them than the Deployment needs.
  scale_down(max_scaled_down, StayingAvailable);
  const int64_t spare_available = SumOverSets(rollout, StayingAvailable) - min_available;
  scale_down(spare_available, [](const ReplicaCounts&) { return 0; });
}

// Returns the size that keeps the ReplicaSet's share of the Deployment's pods, when there may be
// `allowed` pods in all.
int64_t ProportionalSize(const Rollout& rollout, const ReplicaCounts& set, int64_t allowed) {
  if (allowed == 0) return 0;
  int64_t allowed_before = set.max_replicas.value_or(0);
  if (allowed_before == 0) allowed_before = SumOverSets(rollout, PodsOf);
  if (allowed_before == 0) return set.size;
  return std::llround(static_cast<double>(set.size) * static_cast<double>(allowed) /
                      static_cast<double>(allowed_before));
}

// `active` holds the indexes of the active ReplicaSets, the oldest first.
void ScaleProportionally(const Rollout& rollout, std::vector<size_t> active,
                         std::vector<int>& sizes) {
  const int64_t allowed = rollout.replicas > 0 ? rollout.max_replicas() : 0;
  int64_t to_add = allowed - SumOverSets(rollout, SizeOf);
  const bool growing = to_add > 0;
  // The largest ReplicaSet goes first. Among equals, the newer grows first and the older shrinks
  // first.
  if (growing) absl::c_reverse(active);
  absl::c_stable_sort(active, [&](size_t a, size_t b) { return sizes[a] > sizes[b]; });
  for (const size_t i : active) {
    if (to_add == 0) break;
    const int64_t share = ProportionalSize(rollout, rollout.sets[i], allowed) - sizes[i];
    const int64_t change = growing ? std::min(share, to_add) : std::max(share, to_add);
    sizes[i] = ClampToReplicas(sizes[i] + change);
    to_add -= change;
  }
  // The pods that rounding has left over go to the largest ReplicaSet.
  const size_t largest = active.front();
  sizes[largest] = ClampToReplicas(sizes[largest] + to_add);
}

// Returns whether the new ReplicaSet alone has as many available pods as the Deployment wants.
bool IsSaturated(const Rollout& rollout) {
  if (!rollout.new_set) return false;
  const ReplicaCounts& set = rollout.sets[*rollout.new_set];
  return set.size == rollout.replicas && set.desired_replicas == rollout.replicas &&
         set.available == rollout.replicas;
}

}  // namespace

Rollout Rollout::Of(int replicas, const v1::DeploymentStrategy& strategy) {
  Rollout rollout{.replicas = replicas, .rolling = strategy.type() == "RollingUpdate"};
  if (!rollout.rolling) return rollout;
  const v1::RollingUpdateDeployment& bounds = strategy.rolling_update();
  rollout.max_surge = CountOutOf(bounds.max_surge(), replicas, Rounding::kUp);
  rollout.max_unavailable = CountOutOf(bounds.max_unavailable(), replicas, Rounding::kDown);
  // Percentages can both round to 0, and then the rollout could not move.
  if (rollout.max_surge == 0) rollout.max_unavailable = std::max(rollout.max_unavailable, 1);
  rollout.max_unavailable = std::min(rollout.max_unavailable, replicas);
  return rollout;
}

int Rollout::max_replicas() const { return ClampToReplicas(int64_t{replicas} + max_surge); }

bool Rollout::IsScalingEvent() const {
  return absl::c_any_of(sets, [this](const ReplicaCounts& set) {
    return set.size > 0 && set.desired_replicas.value_or(replicas) != replicas;
  });
}

std::vector<int> Rollout::Sizes() const {
  std::vector<int> sizes;
  for (const ReplicaCounts& set : sets) sizes.push_back(set.size);
  return sizes;
}

std::vector<int> NextSizes(const Rollout& rollout) {
  std::vector<int> sizes = rollout.Sizes();
  if (!rollout.new_set) return sizes;
  const size_t new_set = *rollout.new_set;
  const int64_t used = SumOverSets(rollout, SizeOrPodsOf);
  const int64_t room = std::max<int64_t>(0, rollout.max_replicas() - used);
  const int new_size = std::min(rollout.replicas, ClampToReplicas(sizes[new_set] + room));
  if (new_size != sizes[new_set]) {
    sizes[new_set] = new_size;
  } else {
    ScaleDownOldSets(rollout, new_set, sizes);
  }
  return sizes;
}

std::vector<int> ScaledSizes(const Rollout& rollout) {
  std::vector<int> sizes = rollout.Sizes();
  if (sizes.empty()) return sizes;
  std::vector<size_t> active;
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] > 0) active.push_back(i);
  }
  if (active.empty()) {
    const size_t new_or_latest = rollout.new_set.value_or(sizes.size() - 1);
    sizes[new_or_latest] = rollout.replicas;
  } else if (active.size() == 1) {
    sizes[active.front()] = rollout.replicas;
  } else if (IsSaturated(rollout)) {
    absl::c_fill(sizes, 0);
    sizes[*rollout.new_set] = rollout.replicas;
  } else if (rollout.rolling) {
    ScaleProportionally(rollout, std::move(active), sizes);
  }
  return sizes;
}

}  // namespace pinnace::controller_manager
