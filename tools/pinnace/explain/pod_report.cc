#include "tools/pinnace/explain/pod_report.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/object/times.h"
#include "libs/text/table.h"

namespace pinnace::cli {
namespace {

using Verdicts = std::vector<const v1::NodeVerdict*>;

// How many groups of nodes are shown, and how many nodes of each group are named.
struct Limits {
  size_t groups = 6;
  size_t nodes = 3;
};

std::string NodeCount(size_t count) { return absl::StrCat(count, count == 1 ? " node" : " nodes"); }

std::string FirstNames(const Verdicts& nodes, size_t most) {
  std::vector<std::string> names;
  for (const v1::NodeVerdict* node : nodes) names.push_back(node->name());
  return JoinFirstNames(names, most);
}

// Groups the nodes that have the same key, in the order in which the keys first appear.
template <typename KeyOf>
std::vector<Verdicts> GroupBy(const Verdicts& nodes, KeyOf key_of) {
  std::map<std::string, size_t> places;
  std::vector<Verdicts> groups;
  for (const v1::NodeVerdict* node : nodes) {
    const auto [place, is_new] = places.try_emplace(key_of(*node), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(node);
  }
  return groups;
}

// Drops the groups that are beyond the limit. Returns a line about their nodes, or "" if there are
// none.
std::string CutShort(std::vector<Verdicts>& groups, const Limits& limits, absl::string_view how) {
  size_t rest = 0;
  while (groups.size() > limits.groups) {
    rest += groups.back().size();
    groups.pop_back();
  }
  if (rest == 0) return "";
  return absl::StrCat("  ... and ", NodeCount(rest), " with ", how, "; see --all-nodes\n");
}

std::string ScoreTable(const Verdicts& ranked, const Limits& limits) {
  std::set<std::string> rules;
  for (const v1::NodeVerdict* node : ranked) {
    for (const auto& [rule, score] : node->scores()) rules.insert(rule);
  }
  const auto cells_of = [&](const v1::NodeVerdict& node) {
    std::vector<std::string> cells = {absl::StrCat(node.total())};
    for (const std::string& rule : rules) {
      cells.push_back(absl::StrCat(node.scores().contains(rule) ? node.scores().at(rule) : 0));
    }
    return cells;
  };
  std::vector<Verdicts> groups =
      GroupBy(ranked, [&](const auto& node) { return absl::StrJoin(cells_of(node), " "); });
  const std::string rest = CutShort(groups, limits, "no higher scores");

  Table table;
  std::vector<std::string> header = {"Total"};
  for (const std::string& rule : rules) {
    header.emplace_back(absl::StripPrefix(rule, "NodeResources"));
  }
  header.emplace_back("Nodes");
  table.Add(std::move(header));
  for (const Verdicts& group : groups) {
    std::vector<std::string> cells = cells_of(*group[0]);
    cells.push_back(FirstNames(group, limits.nodes));
    table.Add(std::move(cells));
  }
  return table.Take("  ") + rest;
}

// Returns the objections that a group of nodes share, each with the details of the first few nodes.
std::string ObjectionLines(const Verdicts& group, const Limits& limits) {
  std::string text;
  for (int i = 0; i < group[0]->objections_size(); ++i) {
    const v1::Objection& first = group[0]->objections(i);
    absl::StrAppend(&text, "    ", first.rule(), ": ", first.summary(), "\n");
    if (first.detail().empty()) continue;
    std::vector<Verdicts> alike =
        GroupBy(group, [&](const auto& node) { return node.objections(i).detail(); });
    alike.resize(std::min(alike.size(), limits.nodes));
    for (const Verdicts& nodes : alike) {
      const std::string prefix =
          nodes.size() == group.size() ? "" : FirstNames(nodes, limits.nodes) + ": ";
      absl::StrAppend(&text, "      ", prefix, nodes[0]->objections(i).detail(), "\n");
    }
  }
  return text;
}

std::string RejectionLines(const Verdicts& rejected, const Limits& limits) {
  std::vector<Verdicts> groups = GroupBy(rejected, [](const v1::NodeVerdict& node) {
    std::string summaries;
    for (const v1::Objection& each : node.objections()) {
      absl::StrAppend(&summaries, each.summary(), "\n");
    }
    return summaries;
  });
  absl::c_stable_sort(groups,
                      [](const Verdicts& a, const Verdicts& b) { return a.size() > b.size(); });
  const std::string rest = CutShort(groups, limits, "other troubles");
  std::string text;
  for (const Verdicts& group : groups) {
    absl::StrAppend(&text, "  ", FirstNames(group, limits.nodes), "\n",
                    ObjectionLines(group, limits));
  }
  return text + rest;
}

// Returns whether a pod that has a node still fits there, and why it was placed there.
std::string PlacementSection(const v1::ExplainResponse& explanation, const Limits& limits) {
  const v1::Placement& placement = explanation.placement();
  std::string text = absl::StrCat("Pod ", explanation.pod(), " is on ", placement.node());
  const auto own_node = absl::c_find_if(
      explanation.nodes(), [&](const auto& node) { return node.name() == placement.node(); });
  if (placement.still_fits()) {
    text += ", and its rules still hold there.\n";
  } else if (own_node == explanation.nodes().end()) {
    text += ", but there is no such node.\n";
  } else {
    absl::StrAppend(&text, ", but would not be placed there today:\n",
                    ObjectionLines({&*own_node}, limits));
  }
  if (placement.ranking().empty()) {
    return text +
           "\nThere is no record of the decision: only a running scheduler has one, of its own.\n";
  }
  Verdicts ranking;
  for (const v1::NodeVerdict& node : placement.ranking()) ranking.push_back(&node);
  absl::StrAppend(&text, "\nWhen it was placed, at ",
                  absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", FromTimestamp(placement.decided_at()),
                                   absl::UTCTimeZone()),
                  ", it fitted ", NodeCount(placement.feasible_nodes()), ":\n",
                  ScoreTable(ranking, limits));
  if (ranking.size() > 1 && ranking[1]->total() >= ranking[0]->total()) {
    text += ranking[1]->total() > ranking[0]->total()
                ? "  Its node was held for it, after preemption.\n"
                : "  The tie was broken at random.\n";
  }
  return text;
}

std::string RemediesSection(const v1::ExplainResponse& explanation) {
  std::string text;
  if (const v1::Preemption& plan = explanation.preemption(); explanation.has_preemption()) {
    absl::StrAppend(&text, "\nIt can preempt ", absl::StrJoin(plan.victims(), ", "), " on ",
                    plan.node(),
                    plan.budget_violations() > 0 ? ", against a disruption budget.\n" : ".\n");
  }
  if (!explanation.remedies().empty()) text += "\nIt would fit after any one of these:\n";
  for (const v1::Remedy& remedy : explanation.remedies()) {
    absl::StrAppend(&text, "  - ", absl::StrJoin(remedy.changes(), ", and "), " (",
                    NodeCount(remedy.feasible_nodes()), ")\n");
  }
  return text;
}

}  // namespace

std::string PodReport(const v1::ExplainResponse& explanation, bool all_nodes) {
  constexpr size_t kAll = std::numeric_limits<size_t>::max();
  const Limits limits = all_nodes ? Limits{kAll, kAll} : Limits();
  Verdicts feasible;
  Verdicts rejected;
  for (const v1::NodeVerdict& node : explanation.nodes()) {
    if (node.feasible()) {
      feasible.push_back(&node);
    } else {
      rejected.push_back(&node);
    }
  }
  absl::c_stable_sort(feasible,
                      [](const auto* a, const auto* b) { return a->total() > b->total(); });

  const bool bound = explanation.has_placement();
  std::string text = bound ? PlacementSection(explanation, limits)
                           : absl::StrCat("Pod ", explanation.pod(), " fits ", feasible.size(),
                                          " of ", NodeCount(explanation.nodes_size()), ".\n");
  if (!feasible.empty() && (explanation.placement().ranking().empty() || all_nodes)) {
    absl::StrAppend(&text, bound ? "\nScores today:\n" : "\nScores:\n",
                    ScoreTable(feasible, limits));
  }
  if (!rejected.empty()) {
    absl::StrAppend(&text, bound ? "\nRejected today:\n" : "\nRejected:\n",
                    RejectionLines(rejected, limits));
  }
  text += RemediesSection(explanation);
  for (const std::string& note : explanation.notes()) absl::StrAppend(&text, "\n", note, "\n");
  return text;
}

}  // namespace pinnace::cli
