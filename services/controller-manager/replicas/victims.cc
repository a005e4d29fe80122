#include "services/controller-manager/replicas/victims.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <tuple>

#include <absl/container/inlined_vector.h>

namespace pinnace::controller_manager {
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

std::vector<ObjectPtr> ChooseVictimsEvenly(absl::Span<const PodView* const> pods, size_t count,
                                           const Spread& spread, absl::Time now) {
  using Counts = absl::InlinedVector<int*, 4>;  // Of a node's domain, for each key.
  std::map<std::pair<size_t, absl::string_view>, int> by_domain;
  absl::flat_hash_map<absl::string_view, Counts> by_node;
  for (const auto& [name, held] : spread.pods) {
    const ObjectPtr& node = spread.nodes.Find("", name);
    for (size_t i = 0; i < spread.keys.size(); ++i) {
      const absl::string_view domain = node ? node->labels().Find(spread.keys[i]).value_or("") : "";
      *by_node[name].emplace_back(&by_domain[{i, domain}]) += held;
    }
  }
  struct Candidate {
    decltype(Worth(*pods[0], {}, now)) worth;
    const PodView* view;
    Counts counts;
  };
  std::vector<Candidate> left;
  for (const PodView* view : pods) {
    left.push_back({Worth(*view, {}, now), view, by_node[view->pod->node_name()]});
  }

  const auto goes_before = [](const Candidate& a, const Candidate& b) {
    const auto first_four = [](const auto& w) {
      return std::tie(std::get<0>(w), std::get<1>(w), std::get<2>(w), std::get<3>(w));
    };
    if (first_four(a.worth) != first_four(b.worth)) return a.worth < b.worth;
    for (size_t i = 0; i < std::min(a.counts.size(), b.counts.size()); ++i) {
      if (*a.counts[i] != *b.counts[i]) return *a.counts[i] > *b.counts[i];
    }
    return a.worth < b.worth;
  };
  std::vector<ObjectPtr> victims;
  while (victims.size() < count && !left.empty()) {
    std::iter_swap(std::min_element(left.begin(), left.end(), goes_before), left.end() - 1);
    victims.push_back(left.back().view->pod);
    for (int* domain : left.back().counts) --*domain;
    left.pop_back();
  }
  return victims;
}

}  // namespace pinnace::controller_manager
