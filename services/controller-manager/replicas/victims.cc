#include "services/controller-manager/replicas/victims.h"

#include <algorithm>
#include <bit>
#include <compare>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/container/inlined_vector.h>

namespace pinnace::controller_manager {
namespace {

// Returns the binary logarithm of the time that has passed since `since`.
int AgeRank(absl::Time since, absl::Time now) {
  const int64_t nanoseconds = std::max<int64_t>(absl::ToInt64Nanoseconds(now - since), 0);
  return static_cast<int>(std::bit_width(static_cast<uint64_t>(nanoseconds)));
}

// A pod's place in the order of deletion: the lower rank goes first. The fields are compared in
// turn, and follow the rules in victims.h.
struct DeletionRank {
  // Rules 1 to 4, which take precedence over spreading.
  struct BeforeSpread {
    bool bound = false;
    PodView::Phase phase = PodView::Phase::kPending;
    bool ready = false;
    int32_t deletion_cost = 0;

    friend auto operator<=>(const BeforeSpread&, const BeforeSpread&) = default;
  };

  BeforeSpread before_spread;
  int negated_pods_on_node = 0;
  int ready_age = 0;
  int32_t negated_restarts = 0;
  int32_t negated_sidecar_restarts = 0;
  int age = 0;
  std::string_view uid;

  friend auto operator<=>(const DeletionRank&, const DeletionRank&) = default;
};

DeletionRank RankOf(const PodView& view, int related_pods_on_node, absl::Time now) {
  constexpr int kNeverReady = -1;
  const Object& pod = *view.pod;
  const absl::Time ready_since = absl::FromUnixSeconds(view.ready_since);
  return {.before_spread = {.bound = !pod.node_name().empty(),
                            .phase = view.phase,
                            .ready = view.ready,
                            .deletion_cost = view.deletion_cost},
          .negated_pods_on_node = -related_pods_on_node,
          .ready_age = view.ready_since == 0 ? kNeverReady : AgeRank(ready_since, now),
          .negated_restarts = -view.restarts,
          .negated_sidecar_restarts = -view.sidecar_restarts,
          .age = AgeRank(pod.created(), now),
          .uid = {pod.uid().data(), pod.uid().size()}};
}

// How many pods there are in each topology domain.
class DomainCounts {
 public:
  // The counts of the domains that one node is in, one for each topology key.
  using OfNode = absl::InlinedVector<int*, 4>;

  explicit DomainCounts(const Spread& spread) {
    for (const auto& [node_name, pods_on_node] : spread.pods) {
      const ObjectPtr& node = spread.nodes.Find("", node_name);
      for (size_t i = 0; i < spread.topology_keys.size(); ++i) {
        absl::string_view domain;
        if (node) domain = node->labels().Find(spread.topology_keys[i]).value_or("");
        int& count = by_key_and_domain_[{i, domain}];
        count += pods_on_node;
        by_node_[node_name].push_back(&count);
      }
    }
  }

  // The pointers are valid for as long as this object. A node without counted pods has none.
  OfNode Of(absl::string_view node_name) const {
    const auto found = by_node_.find(node_name);
    return found != by_node_.end() ? found->second : OfNode();
  }

 private:
  // By the index of the topology key, and the nodes' value for that key.
  std::map<std::pair<size_t, absl::string_view>, int> by_key_and_domain_;
  absl::flat_hash_map<absl::string_view, OfNode> by_node_;
};

struct SpreadCandidate {
  DeletionRank rank;
  const PodView* view;
  DomainCounts::OfNode pods_in_domains;
};

bool GoesFirst(const SpreadCandidate& a, const SpreadCandidate& b) {
  if (a.rank.before_spread != b.rank.before_spread) return a.rank < b.rank;
  const size_t keys = std::min(a.pods_in_domains.size(), b.pods_in_domains.size());
  for (size_t i = 0; i < keys; ++i) {
    const int beside_a = *a.pods_in_domains[i];
    const int beside_b = *b.pods_in_domains[i];
    if (beside_a != beside_b) return beside_a > beside_b;
  }
  return a.rank < b.rank;
}

}  // namespace

std::vector<ObjectPtr> ChooseVictims(absl::Span<const PodView* const> pods, size_t count,
                                     const PodsPerNode& related, absl::Time now) {
  struct Candidate {
    DeletionRank rank;
    const PodView* view;
  };
  std::vector<Candidate> candidates;
  candidates.reserve(pods.size());
  for (const PodView* view : pods) {
    const auto on_node = related.find(view->pod->node_name());
    const int related_pods_on_node = on_node != related.end() ? on_node->second : 0;
    candidates.push_back({RankOf(*view, related_pods_on_node, now), view});
  }

  const auto end = candidates.begin() + static_cast<ptrdiff_t>(std::min(count, pods.size()));
  absl::c_partial_sort(candidates, end,
                       [](const Candidate& a, const Candidate& b) { return a.rank < b.rank; });
  std::vector<ObjectPtr> victims;
  for (auto victim = candidates.begin(); victim != end; ++victim) {
    victims.push_back(victim->view->pod);
  }
  return victims;
}

std::vector<ObjectPtr> ChooseVictimsEvenly(absl::Span<const PodView* const> pods, size_t count,
                                           const Spread& spread, absl::Time now) {
  DomainCounts domains(spread);
  std::vector<SpreadCandidate> candidates;
  for (const PodView* view : pods) {
    candidates.push_back({.rank = RankOf(*view, /*related_pods_on_node=*/0, now),
                          .view = view,
                          .pods_in_domains = domains.Of(view->pod->node_name())});
  }

  std::vector<ObjectPtr> victims;
  while (victims.size() < count && !candidates.empty()) {
    const auto victim = absl::c_min_element(candidates, GoesFirst);
    victims.push_back(victim->view->pod);
    for (int* pods_in_domain : victim->pods_in_domains) --*pods_in_domain;
    std::iter_swap(victim, candidates.end() - 1);
    candidates.pop_back();
  }
  return victims;
}

}  // namespace pinnace::controller_manager
