#include "services/controller-manager/deployments/rollout.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include <absl/algorithm/container.h>

#include "libs/api/int_or_percent.h"

namespace pinnace {
namespace {

int Narrow(int64_t count) {
  return static_cast<int>(std::clamp<int64_t>(count, 0, std::numeric_limits<int32_t>::max()));
}

template <typename Count>
int64_t SumOver(const Rollout& rollout, Count count) {
  int64_t sum = 0;
  for (const Version& version : rollout.versions) sum += count(version);
  return sum;
}

std::vector<int> SizesOf(const Rollout& rollout) {
  std::vector<int> sizes;
  for (const Version& version : rollout.versions) sizes.push_back(version.size);
  return sizes;
}

// A set that is shrinking lets its unavailable pods go first.
int StayingAvailable(const Version& version) { return std::min(version.available, version.size); }

void ShrinkOld(const Rollout& rollout, size_t newest, std::vector<int>& sizes) {
  const int64_t least = int64_t{rollout.replicas} - rollout.max_unavailable;
  const Version& fresh = rollout.versions[newest];
  const auto shrink = [&](int64_t budget, auto most_from) {
    for (size_t i = 0; i < sizes.size() && budget > 0; ++i) {
      if (i == newest) continue;
      const int cut = Narrow(std::min<int64_t>(budget, most_from(i)));
      sizes[i] -= cut;
      budget -= cut;
    }
  };
  // New pods that are not available yet may never be, so they do not stand in for old ones.
  const int64_t spare = SumOver(rollout, [](const Version& each) { return each.size; }) - least -
                        (fresh.size - StayingAvailable(fresh));
  if (spare <= 0) return;
  shrink(spare, [&](size_t i) { return sizes[i] - StayingAvailable(rollout.versions[i]); });
  shrink(SumOver(rollout, StayingAvailable) - least, [&](size_t i) { return sizes[i]; });
}

void ShareOut(const Rollout& rollout, std::vector<size_t> active, std::vector<int>& sizes) {
  const int64_t total = SumOver(rollout, [](const Version& each) { return each.size; });
  const int64_t most = rollout.replicas > 0 ? rollout.most() : 0;
  int64_t left = most - total;
  const bool growing = left > 0;
  // The largest first; among equals, growth goes to the newer and shrinking to the older.
  if (growing) absl::c_reverse(active);
  absl::c_stable_sort(active, [&](size_t a, size_t b) { return sizes[a] > sizes[b]; });
  for (const size_t i : active) {
    if (left == 0) break;
    const int64_t before = rollout.versions[i].sized_for_most.value_or(0);
    const double scaled = static_cast<double>(sizes[i]) * static_cast<double>(most) /
                          static_cast<double>(before > 0 ? before : total);
    const int64_t share = std::llround(scaled) - sizes[i];
    const int64_t change = growing ? std::min(share, left) : std::max(share, left);
    sizes[i] = Narrow(sizes[i] + change);
    left -= change;
  }
  sizes[active[0]] = Narrow(sizes[active[0]] + left);
}

}  // namespace

Rollout Rollout::Of(const v1::DeploymentSpec& spec) {
  Rollout rollout{.replicas = spec.replicas(),
                  .rolling = spec.strategy().type() == "RollingUpdate"};
  if (!rollout.rolling) return rollout;
  const v1::RollingUpdateDeployment& bounds = spec.strategy().rolling_update();
  rollout.max_surge = CountOutOf(bounds.max_surge(), spec.replicas(), Rounding::kUp);
  rollout.max_unavailable = CountOutOf(bounds.max_unavailable(), spec.replicas(), Rounding::kDown);
  // Percentages can both round to 0, and then nothing could move.
  if (rollout.max_surge == 0) rollout.max_unavailable = std::max(rollout.max_unavailable, 1);
  rollout.max_unavailable = std::min(rollout.max_unavailable, spec.replicas());
  return rollout;
}

int Rollout::most() const { return Narrow(int64_t{replicas} + max_surge); }

bool Rollout::IsRescaled() const {
  return absl::c_any_of(versions, [this](const Version& each) {
    return each.size > 0 && each.sized_for.value_or(replicas) != replicas;
  });
}

std::vector<int> NextSizes(const Rollout& rollout) {
  std::vector<int> sizes = SizesOf(rollout);
  if (!rollout.newest) return sizes;
  int& size = sizes[*rollout.newest];
  const int64_t taken =
      SumOver(rollout, [](const Version& each) { return std::max(each.size, each.pods); });
  const int grown =
      std::min(rollout.replicas, Narrow(size + std::max<int64_t>(0, rollout.most() - taken)));
  if (std::exchange(size, grown) == grown) ShrinkOld(rollout, *rollout.newest, sizes);
  return sizes;
}

std::vector<int> RescaledSizes(const Rollout& rollout) {
  std::vector<int> sizes = SizesOf(rollout);
  std::vector<size_t> active;
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] > 0) active.push_back(i);
  }
  if (sizes.empty()) return sizes;
  if (active.size() <= 1) {
    sizes[active.empty() ? rollout.newest.value_or(sizes.size() - 1) : active[0]] =
        rollout.replicas;
    return sizes;
  }
  const Version* fresh = rollout.newest ? &rollout.versions[*rollout.newest] : nullptr;
  if (fresh != nullptr && fresh->size == rollout.replicas && fresh->sized_for == rollout.replicas &&
      fresh->available == rollout.replicas) {
    for (const size_t i : active) sizes[i] = i == rollout.newest ? sizes[i] : 0;
  } else if (rollout.rolling) {
    ShareOut(rollout, std::move(active), sizes);
  }
  return sizes;
}

}  // namespace pinnace
