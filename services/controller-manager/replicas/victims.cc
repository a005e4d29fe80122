#include "services/controller-manager/replicas/victims.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <tuple>

namespace pinnace {
namespace {

int AgeRank(absl::Time since, absl::Time now) {
  const int64_t nanoseconds = std::max<int64_t>(absl::ToInt64Nanoseconds(now - since), 0);
  return static_cast<int>(std::bit_width(static_cast<uint64_t>(nanoseconds)));
}

// A pod with a lower worth goes first.
auto Worth(const PodView& view, const PodsPerNode& related, absl::Time now) {
  const Object& pod = *view.pod;
  const auto neighbours = related.find(pod.node_name());
  return std::tuple(
      !pod.node_name().empty(), view.phase, view.ready, view.deletion_cost,
      neighbours == related.end() ? 0 : -neighbours->second,
      view.ready_since == 0 ? -1 : AgeRank(absl::FromUnixSeconds(view.ready_since), now),
      -view.restarts, -view.sidecar_restarts, AgeRank(pod.created(), now), pod.uid());
}

}  // namespace

std::vector<ObjectPtr> ChooseVictims(absl::Span<const PodView* const> pods, size_t count,
                                     const PodsPerNode& related, absl::Time now) {
  struct Candidate {
    decltype(Worth(*pods[0], related, now)) worth;
    const PodView* view;
  };
  std::vector<Candidate> candidates;
  candidates.reserve(pods.size());
  for (const PodView* view : pods) candidates.push_back({Worth(*view, related, now), view});

  const auto end = candidates.begin() + static_cast<ptrdiff_t>(std::min(count, pods.size()));
  std::partial_sort(candidates.begin(), end, candidates.end(),
                    [](const Candidate& a, const Candidate& b) { return a.worth < b.worth; });
  std::vector<ObjectPtr> victims;
  for (auto it = candidates.begin(); it != end; ++it) victims.push_back(it->view->pod);
  return victims;
}

}  // namespace pinnace
