#include "services/scheduler/decision.h"

#include <algorithm>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/container/btree_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

namespace pinnace::scheduling {
namespace {

Filtered Filter(const NodeSet& nodes, const Profile& profile, const Candidate& candidate) {
  Sieve sieve(nodes);
  for (const auto step : {&Rule::Narrow, &Rule::Filter}) {
    for (const Profile::Entry& entry : profile.rules) {
      if (sieve.remaining().empty()) break;
      sieve.BeginRule(entry.rule->name());
      (*entry.rule.*step)(candidate, sieve);
    }
  }
  return std::move(sieve).Finish();
}

void Score(const Profile& profile, const Candidate& candidate, Decision& decision) {
  const size_t count = decision.feasible.list.size();
  decision.totals.resize(count);
  std::vector<int32_t> scores;
  for (const Profile::Entry& entry : profile.rules) {
    const int weight = entry.weight;
    if (weight == 0) continue;
    scores.resize(count);
    if (!entry.rule->Score(candidate, decision.feasible, absl::MakeSpan(scores))) continue;
    for (size_t i = 0; i < count; ++i) decision.totals[i] += weight * scores[i];
    decision.scores.push_back({entry.rule->name(), weight, std::exchange(scores, {})});
  }
}

}  // namespace

Decision Decide(const ClusterIndex& index, const Profile& profile, const Candidate& candidate) {
  Filtered filtered = Filter(index.nodes().all(), profile, candidate);
  Decision decision{
      .feasible = {.set = filtered.feasible, .list = filtered.feasible.ToList()},
      .rejections = std::move(filtered.rejections),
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
  uint64_t ties_to_skip = random.Below(absl::c_count(decision.totals, best));
  for (size_t i = 0;; ++i) {
    if (decision.totals[i] == best && ties_to_skip-- == 0) return decision.feasible.list[i];
  }
}

std::string WhyUnschedulable(const ClusterIndex& index, const Decision& decision) {
  const size_t nodes = index.nodes().all().size();
  if (nodes == 0) return "no nodes available to schedule pods";
  absl::btree_map<absl::string_view, size_t> counts;
  for (const Rejection& each : decision.rejections) counts[each.reason] += each.nodes.size();
  std::vector<std::string> parts;
  for (const auto& [reason, count] : counts) parts.push_back(absl::StrCat(count, " ", reason));
  absl::c_sort(parts);  // As text, so 10 comes before 2.
  return absl::StrCat("0/", nodes, " nodes are available: ",
                      decision.refusal.value_or(absl::StrJoin(parts, ", ")), ".");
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

}  // namespace pinnace::scheduling
