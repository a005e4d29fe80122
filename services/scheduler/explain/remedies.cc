#include "services/scheduler/explain/remedies.h"

#include <map>
#include <set>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/scheduler/index/trial.h"

namespace pinnace::scheduler {
namespace {

constexpr size_t kMaxSortsOfNode = 8;
constexpr size_t kMaxCombinations = 12;  // For each group of nodes with the same causes.
constexpr size_t kMaxRemedies = 6;

using Changes = std::vector<const Change*>;

// Returns how many nodes pass the filters once the changes are made. The changes that edit a node
// are made to `node`.
int FeasibleAfter(const Case& given, v1::Node node, const Changes& changes) {
  v1::Pod pod = given.pod;
  std::set<const IndexedPod*> gone;
  Trial trial(given.index);
  for (const Change* change : changes) {
    if (change->edit_pod) change->edit_pod(*pod.mutable_spec());
    if (change->edit_node) change->edit_node(node);
    for (const IndexedPod* other : change->remove) {
      if (!other->node) continue;
      if (gone.insert(other).second) trial.Remove(*other, *other->node);
    }
  }
  trial.Put(Object::From(node));
  const auto compiled =
      given.index.Compile(*Object::From(pod), given.profile.config.options.default_spread);
  const Candidate candidate{.pod = *compiled, .self = given.candidate.self};
  return static_cast<int>(
      Filter(given.index, given.profile, candidate, given.nodes().all()).feasible.size());
}

// Returns the node that is nearest to fitting from each group of nodes with the same causes. The
// nodes with the fewest causes come first.
std::vector<NodeId> Representatives(const Case& given, const std::vector<Objections>& by_node) {
  // The number of causes, the sum of their distances, the node's name, and its id.
  using Rank = std::tuple<size_t, double, absl::string_view, NodeId>;
  std::map<std::string, Rank> nearest;
  given.nodes().all().ForEach([&](NodeId node) {
    std::string sort;
    Rank rank(by_node[node].size(), 0, given.nodes().name(node), node);
    for (const Objection& objection : by_node[node]) {
      absl::StrAppend(&sort, objection.cause.summary, "\n");
      std::get<double>(rank) += objection.cause.distance;
    }
    Rank& best = nearest.try_emplace(sort, rank).first->second;
    best = std::min(best, rank);
  });
  std::set<Rank> ranked;
  for (const auto& [sort, rank] : nearest) ranked.insert(rank);
  std::vector<NodeId> nodes;
  for (const Rank& rank : ranked) {
    if (nodes.size() < kMaxSortsOfNode) nodes.push_back(std::get<NodeId>(rank));
  }
  return nodes;
}

// Returns up to kMaxCombinations ways to pick one fix for each objection.
std::vector<Changes> Combinations(const Objections& objections) {
  std::vector<Changes> all = {{}};
  for (const Objection& objection : objections) {
    std::vector<Changes> longer;
    for (const Change& fix : objection.cause.fixes) {
      for (size_t i = 0; i < all.size() && longer.size() < kMaxCombinations; ++i) {
        Changes& changes = longer.emplace_back(all[i]);
        if (absl::c_none_of(changes,
                            [&](const Change* each) { return each->words == fix.words; })) {
          changes.push_back(&fix);
        }
      }
    }
    // An objection with no fix of its own is passed over, as another one's fix may cure it too.
    if (!longer.empty()) all = std::move(longer);
  }
  return all;
}

// Returns the change that adds an empty, healthy copy of the node `model`.
Change AddingNodeLike(const Case& given, const std::string& model) {
  std::string name = model;
  while (given.nodes().Find(name)) name += "-twin";
  return {.words = "add a node like " + model, .edit_node = [name](v1::Node& node) {
            node.mutable_metadata()->set_name(name);
            auto& labels = *node.mutable_metadata()->mutable_labels();
            if (labels.contains(kHostnameLabel)) labels[kHostnameLabel] = name;
            node.mutable_spec()->set_unschedulable(false);
            auto& taints = *node.mutable_spec()->mutable_taints();
            const auto is_of_health = [](const v1::Taint& taint) {
              return absl::StartsWith(taint.key(), "node.kubernetes.io/");
            };
            taints.erase(std::remove_if(taints.begin(), taints.end(), is_of_health), taints.end());
          }};
}

// Returns the changes as a remedy, without the unnecessary ones, or nothing if the pod still does
// not fit.
std::optional<v1::Remedy> Check(const Case& given, const v1::Node& node, Changes changes) {
  int feasible = changes.empty() ? 0 : FeasibleAfter(given, node, changes);
  if (feasible == 0) return std::nullopt;
  // Try dropping each change, from the last to the first, and start again after each success.
  size_t untried = changes.size();
  while (untried > 0 && changes.size() > 1) {
    --untried;
    Changes fewer = changes;
    fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(untried));
    const int still_feasible = FeasibleAfter(given, node, fewer);
    if (still_feasible == 0) continue;
    changes = std::move(fewer);
    feasible = still_feasible;
    untried = changes.size();
  }
  v1::Remedy remedy;
  for (const Change* change : changes) remedy.add_changes(change->words);
  remedy.set_feasible_nodes(feasible);
  return remedy;
}

}  // namespace

std::vector<v1::Remedy> FindRemedies(const Case& given, const std::vector<Objections>& by_node) {
  std::vector<v1::Remedy> remedies;
  std::optional<v1::Remedy> new_node;
  std::set<std::set<std::string>> seen;
  for (const NodeId id : Representatives(given, by_node)) {
    const auto node = given.nodes().object(id)->As<v1::Node>();
    for (const Changes& changes : Combinations(by_node[id])) {
      std::optional<v1::Remedy> remedy = Check(given, node, changes);
      if (!remedy) continue;
      const bool is_new = seen.emplace(remedy->changes().begin(), remedy->changes().end()).second;
      if (is_new) remedies.push_back(*std::move(remedy));
    }
    const Change adding = AddingNodeLike(given, node.metadata().name());
    if (!new_node) new_node = Check(given, node, {&adding});
  }
  const auto by_size = [](const v1::Remedy& a, const v1::Remedy& b) {
    return a.changes_size() < b.changes_size();
  };
  absl::c_stable_sort(remedies, by_size);
  if (!remedies.empty()) {
    const int fewest = remedies[0].changes_size();
    std::erase_if(remedies,
                  [&](const v1::Remedy& each) { return each.changes_size() > fewest + 1; });
  }
  remedies.resize(std::min(remedies.size(), kMaxRemedies - 1));
  if (new_node) remedies.insert(absl::c_upper_bound(remedies, *new_node, by_size), *new_node);
  return remedies;
}

}  // namespace pinnace::scheduler
