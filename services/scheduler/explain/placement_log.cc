#include "services/scheduler/explain/placement_log.h"

#include <absl/algorithm/container.h>

#include "libs/object/times.h"

namespace pinnace::scheduler {
namespace {

constexpr size_t kRunnersUp = 3;

// Positions in the decision's list of feasible nodes.
using Positions = absl::InlinedVector<size_t, kRunnersUp + 2>;

// Returns the kRunnersUp highest totals besides the winner's, the highest first.
Positions RunnersUp(const std::vector<int32_t>& totals, size_t winner) {
  Positions best;
  int32_t highest = 0;
  for (const int32_t total : totals) highest = std::max(highest, total);
  int32_t to_beat = -1;
  for (size_t i = 0; i < totals.size() && to_beat < highest; ++i) {
    if (totals[i] <= to_beat || i == winner) continue;
    const auto first_lower =
        absl::c_find_if(best, [&](size_t each) { return totals[each] < totals[i]; });
    best.insert(first_lower, i);
    if (best.size() > kRunnersUp) best.pop_back();
    if (best.size() == kRunnersUp) to_beat = totals[best.back()];
  }
  return best;
}

// Returns the node that the preferences alone would have chosen, or else `winner`.
size_t Favourite(const Decision& decision, size_t winner) {
  std::vector<int32_t> sums;
  for (const auto& [rule, weight, scores] : decision.scores) {
    if (!IsPreference(rule)) continue;
    sums.resize(scores.size());
    for (size_t i = 0; i < scores.size(); ++i) sums[i] += weight * scores[i];
  }
  size_t best = winner;
  for (size_t i = 0; i < sums.size(); ++i) {
    if (sums[i] > sums[best] ||
        (sums[i] == sums[best] && decision.totals[i] > decision.totals[best])) {
      best = i;
    }
  }
  return best;
}

}  // namespace

void PlacementLog::Add(const Object& pod, const NodeTable& nodes, const Decision& decision,
                       NodeId winner, absl::Time now) {
  const std::vector<NodeId>& feasible = decision.feasible.list;
  const size_t first = absl::c_lower_bound(feasible, winner) - feasible.begin();
  Positions ranking = RunnersUp(decision.totals, first);
  ranking.insert(ranking.begin(), first);
  if (const size_t liked = Favourite(decision, first); !absl::c_linear_search(ranking, liked)) {
    ranking.push_back(liked);
  }

  if (entries_.size() == kCapacity) entries_.pop_back();
  Entry& entry = entries_.emplace_front(Entry{std::string(pod.uid()), now, feasible.size()});
  for (const Decision::RuleScores& each : decision.scores) entry.rules.push_back(each.rule);
  entry.scores.reserve(ranking.size() * entry.rules.size());
  for (const size_t i : ranking) {
    entry.nodes.push_back(nodes.name(feasible[i]));
    for (const auto& [rule, weight, scores] : decision.scores) {
      entry.scores.push_back(weight * scores[i]);
    }
  }
}

std::optional<v1::Placement> PlacementLog::Find(const Object& pod) const {
  const auto entry =
      absl::c_find_if(entries_, [&](const Entry& each) { return each.uid == pod.uid(); });
  if (entry == entries_.end() || entry->nodes[0] != pod.node_name()) return std::nullopt;
  v1::Placement placement;
  *placement.mutable_decided_at() = ToTimestamp(entry->when);
  placement.set_feasible_nodes(static_cast<int32_t>(entry->feasible));
  auto score = entry->scores.begin();
  for (const std::string& node : entry->nodes) {
    v1::NodeVerdict& verdict = *placement.add_ranking();
    verdict.set_name(node);
    verdict.set_feasible(true);
    for (const absl::string_view rule : entry->rules) {
      if (*score != 0) (*verdict.mutable_scores())[std::string(rule)] = *score;
      verdict.set_total(verdict.total() + *score);
      ++score;
    }
  }
  return placement;
}

}  // namespace pinnace::scheduler
