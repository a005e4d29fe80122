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

Filtered Sift(NodeSet nodes, const Profile& profile, const Candidate& candidate) {
  Sieve sieve(std::move(nodes));
  for (const auto& [step, rules] :
       {std::pair(&Rule::Narrow, &profile.narrowers), std::pair(&Rule::Filter, &profile.filters)}) {
    for (const Rule* rule : *rules) {
      if (sieve.remaining().empty()) break;
      sieve.BeginRule(rule->name());
      (rule->*step)(candidate, sieve);
    }
  }
  return std::move(sieve).Finish();
}

// What the filters find on each of the nodes that would be rejected with its nominees on it.
std::vector<Filtered> SiftHeldNodes(ClusterIndex& index, const Profile& profile,
                                    const Candidate& candidate, NodeSet& nodes) {
  std::vector<Filtered> rejected;
  for (const auto& [name, nominees] : index.nominees()) {
    const std::optional<NodeId> node = index.nodes().Find(name);
    if (!node || !nodes.Contains(*node)) continue;
    Trial trial(index);
    for (const auto& [key, nominee] : nominees) {
      if (IsAhead(*nominee, candidate)) trial.Add(*nominee, *node);
    }
    if (trial.empty()) continue;
    Filtered held = Sift(NodeSet::Of(*node), profile, candidate);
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
    if (!rule->Score(candidate, decision.feasible, absl::MakeSpan(scores))) continue;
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
  std::vector<Filtered> held = SiftHeldNodes(index, profile, candidate, nodes);
  Filtered all = Sift(std::move(nodes), profile, candidate);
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
    uint32_t ties = 0;
    for (const int32_t total : totals) ties += total == best ? 1 : 0;
    return ties;
  };
  const absl::Span<const int32_t> totals = decision.totals;
  uint64_t ties_to_skip = random.Below(count_ties(totals));
  // Counting is vectorised and searching is not, so whole blocks are skipped first.
  constexpr size_t kBlock = 128;
  size_t i = 0;
  for (uint32_t ties = 0; (ties = count_ties(totals.subspan(i, kBlock))) <= ties_to_skip;
       i += kBlock) {
    ties_to_skip -= ties;
  }
  for (;; ++i) {
    if (totals[i] == best && ties_to_skip-- == 0) return decision.feasible.list[i];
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
  return SumUp(nodes, counts);
}

std::string SumUp(size_t nodes, const ReasonCounts& counts) {
  std::vector<std::string> parts;
  for (const auto& [reason, count] : counts) {
    if (count > 0) parts.push_back(absl::StrCat(count, " ", reason));
  }
  absl::c_sort(parts);  // As text, so 10 comes before 2.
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
