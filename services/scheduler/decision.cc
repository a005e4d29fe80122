#include "services/scheduler/decision.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/scheduler/index/trial.h"

namespace pinnace::scheduler {
namespace {

Filtered RunFilters(NodeSet nodes, const Profile& profile, const Candidate& candidate) {
  Sieve sieve(std::move(nodes));
  for (const Rule* rule : profile.pre_filters) {
    if (sieve.remaining().empty()) break;
    sieve.BeginRule(rule->name());
    rule->PreFilter(candidate, sieve);
  }
  for (const Rule* rule : profile.filters) {
    if (sieve.remaining().empty()) break;
    sieve.BeginRule(rule->name());
    rule->Filter(candidate, sieve);
  }
  return std::move(sieve).Finish();
}

// Filters each node that has nominated pods, with those pods on it. Takes the nodes that fail out
// of `nodes`, and returns what the filters found on each of them.
std::vector<Filtered> RunFiltersWithNominatedPods(ClusterIndex& index, const Profile& profile,
                                                  const Candidate& candidate, NodeSet& nodes) {
  std::vector<Filtered> rejected;
  for (const auto& [name, nominated_pods] : index.nominated_pods()) {
    const std::optional<NodeId> node = index.nodes().Find(name);
    if (!node || !nodes.Contains(*node)) continue;
    Trial trial(index);
    for (const auto& [key, nominated_pod] : nominated_pods) {
      if (CountsAsPlaced(*nominated_pod, candidate)) trial.Add(*nominated_pod, *node);
    }
    if (trial.empty()) continue;
    Filtered held = RunFilters(NodeSet::Of(*node), profile, candidate);
    if (!held.feasible.empty()) continue;
    nodes.Erase(*node);
    rejected.push_back(std::move(held));
  }
  return rejected;
}

void Score(const Profile& profile, const Candidate& candidate, Decision& decision) {
  const size_t count = decision.feasible.list.size();
  decision.totals.resize(count);
  std::vector<int32_t> scores;
  for (const auto& [rule, weight] : profile.scorers) {
    scores.resize(count);
    const bool has_scored = rule->Score(candidate, decision.feasible, absl::MakeSpan(scores));
    if (!has_scored) continue;
    for (size_t i = 0; i < count; ++i) decision.totals[i] += weight * scores[i];
    decision.scores.push_back({rule->name(), weight, std::exchange(scores, {})});
  }
}

}  // namespace

Candidate CandidateOf(ClusterIndex& index, const Profile& profile, const IndexedPod& pod) {
  return {.pod = index.Prepare(pod, profile.config.options.default_spread), .self = &pod};
}

Filtered Filter(ClusterIndex& index, const Profile& profile, const Candidate& candidate,
                NodeSet nodes) {
  std::vector<Filtered> held = RunFiltersWithNominatedPods(index, profile, candidate, nodes);
  Filtered all = RunFilters(std::move(nodes), profile, candidate);
  for (Filtered& one : held) {
    absl::c_move(one.rejections, std::back_inserter(all.rejections));
    absl::c_copy(one.retry_on, std::back_inserter(all.retry_on));
    all.crowded |= one.crowded;
    if (one.refusal) all.refusal = one.refusal;
  }
  if (!held.empty()) all.retry_on.push_back(Signal::kNominationEnded);
  return all;
}

Decision Decide(ClusterIndex& index, const Profile& profile, const Candidate& candidate) {
  Filtered filtered = Filter(index, profile, candidate, index.nodes().all());
  Decision decision{
      .feasible = {.set = filtered.feasible, .list = filtered.feasible.ToList()},
      .rejections = std::move(filtered.rejections),
      .crowded = std::move(filtered.crowded),
      .refusal = std::move(filtered.refusal),
      .retry_on = std::move(filtered.retry_on),
  };
  decision.retry_on.push_back(Signal::kNodeAddedOrRemoved);
  if (decision.fits()) Score(profile, candidate, decision);
  return decision;
}

NodeId PickWinner(const Decision& decision, Random& random) {
  int32_t best = 0;
  for (const int32_t total : decision.totals) best = std::max(best, total);
  const auto count_ties = [best](absl::Span<const int32_t> totals) {
    uint32_t terms = 0;
    for (const int32_t total : totals) terms += total == best ? 1 : 0;
    return terms;
  };
  const absl::Span<const int32_t> totals = decision.totals;
  uint64_t ties_to_skip = random.Below(count_ties(totals));
  // Counting is vectorised and searching is not, so whole blocks are skipped first.
  constexpr size_t kBlock = 128;
  size_t i = 0;
  while (true) {
    const uint32_t ties_in_block = count_ties(totals.subspan(i, kBlock));
    if (ties_in_block > ties_to_skip) break;
    ties_to_skip -= ties_in_block;
    i += kBlock;
  }
  for (;; ++i) {
    if (totals[i] != best) continue;
    if (ties_to_skip == 0) return decision.feasible.list[i];
    --ties_to_skip;
  }
}

std::string WhyUnschedulable(const ClusterIndex& index, const Decision& decision) {
  const size_t nodes = index.nodes().all().size();
  if (nodes == 0) return "no nodes available to schedule pods";
  if (decision.refusal) {
    return absl::StrCat("0/", nodes, " nodes are available: ", *decision.refusal, ".");
  }
  ReasonCounts counts;
  for (const Rejection& each : decision.rejections) counts[each.reason] += each.nodes.size();
  return UnavailableNodesMessage(nodes, counts);
}

std::string UnavailableNodesMessage(size_t nodes, const ReasonCounts& counts) {
  std::vector<std::string> parts;
  for (const auto& [reason, count] : counts) {
    if (count > 0) parts.push_back(absl::StrCat(count, " ", reason));
  }
  absl::c_sort(parts);  // Kubernetes sorts these as text, so 10 comes before 2.
  return absl::StrCat("0/", nodes, " nodes are available: ", absl::StrJoin(parts, ", "), ".");
}

std::vector<NodeVerdict> VerdictsOf(const ClusterIndex& index, const Decision& decision) {
  std::vector<NodeVerdict> by_id(index.nodes().id_limit());
  for (const Rejection& rejection : decision.rejections) {
    rejection.nodes.ForEach([&](NodeId node) {
      by_id[node].rejected_by = std::string(rejection.rule);
      by_id[node].reasons.push_back(rejection.reason);
    });
  }
  for (size_t i = 0; i < decision.feasible.list.size(); ++i) {
    NodeVerdict& verdict = by_id[decision.feasible.list[i]];
    verdict.total = decision.totals[i];
    for (const auto& [rule, weight, scores] : decision.scores) {
      if (scores[i] != 0) verdict.scores[std::string(rule)] = weight * scores[i];
    }
  }
  std::vector<NodeVerdict> verdicts;
  index.nodes().all().ForEach([&](NodeId node) {
    by_id[node].node = index.nodes().name(node);
    absl::c_sort(by_id[node].reasons);
    verdicts.push_back(std::move(by_id[node]));
  });
  absl::c_sort(verdicts, [](const auto& a, const auto& b) { return a.node < b.node; });
  return verdicts;
}

}  // namespace pinnace::scheduler
