#include "services/scheduler/preemption.h"

#include <compare>
#include <cstdint>
#include <limits>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

#include <absl/algorithm/container.h>

#include "libs/object/conditions.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/disruption_budget.pb.h"
#include "services/scheduler/index/trial.h"

namespace pinnace::scheduler {
namespace {

constexpr char kNoVictims[] = "No preemption victims found for incoming pod";
constexpr char kNoHelp[] = "Preemption is not helpful for scheduling";

// A pod that could be preempted.
struct PotentialVictim {
  const IndexedPod* pod;
  // In Unix seconds. A pod that has not started counts as the youngest.
  int64_t started;
  bool violates_budget = false;  // Whether its removal would violate a budget.

  int64_t priority() const { return pod->compiled->priority; }
};

bool IsMoreImportant(const PotentialVictim& a, const PotentialVictim& b) {
  return std::pair(-a.priority(), a.started) < std::pair(-b.priority(), b.started);
}

// The node's pods of lower priority, the most important first.
std::vector<PotentialVictim> PotentialVictimsOn(const ClusterIndex& index, NodeId node,
                                                int32_t priority) {
  std::vector<PotentialVictim> potential_victims;
  for (const IndexedPod* pod : index.PodsOn(node)) {
    if (pod->compiled->priority >= priority) continue;
    const std::optional<int64_t> started = StartTimeOf(*pod->object);
    potential_victims.push_back({pod, started.value_or(std::numeric_limits<int64_t>::max())});
  }
  absl::c_stable_sort(potential_victims, IsMoreImportant);
  return potential_victims;
}

// The PodDisruptionBudgets. Those of a namespace are parsed when it is first asked about.
class Budgets {
 public:
  explicit Budgets(const ObjectTable& objects) : objects_(objects) {}

  // Marks the pods whose removal would violate a budget. In the order given, each pod uses up one
  // disruption of each budget that selects it.
  void MarkViolations(std::vector<PotentialVictim>& potential_victims) {
    std::map<const Budget*, int> used;
    for (PotentialVictim& each : potential_victims) {
      const Object& pod = *each.pod->object;
      for (const Budget& budget : In(pod.ns())) {
        if (pod.labels().empty() || !budget.selector.Matches(pod.labels()) ||
            budget.status.disrupted_pods().contains(std::string(pod.name()))) {
          continue;
        }
        ++used[&budget];
        if (used[&budget] > budget.status.disruptions_allowed()) each.violates_budget = true;
      }
    }
  }

 private:
  struct Budget {
    Selector selector;
    v1::PodDisruptionBudgetStatus status;
  };

  const std::vector<Budget>& In(absl::string_view ns) {
    const auto [entry, is_new] = parsed_.try_emplace(ns);
    if (!is_new) return entry->second;
    for (const ObjectPtr& object : objects_.InNamespace(ns)) {
      const auto budget = object->As<v1::PodDisruptionBudget>();
      // Here, unlike in eviction, an empty selector selects no pod.
      Selector selector = Selector::From(budget.spec().selector()).value_or(Selector());
      if (!selector.empty()) entry->second.push_back({std::move(selector), budget.status()});
    }
    return entry->second;
  }

  const ObjectTable& objects_;
  std::map<absl::string_view, std::vector<Budget>> parsed_;
};

bool IsTerminatingByPreemption(const Object& pod) {
  return pod.terminating() && DisruptionReasonOf(pod) == kPreemptedReason;
}

// One search for the best node on which to preempt.
class VictimSearch {
 public:
  VictimSearch(ClusterIndex& index, const Profile& profile, const Candidate& candidate)
      : index_(index), profile_(profile), candidate_(candidate), budgets_(index.budgets()) {}

  bool AwaitsEarlierVictims(const NodeSet& crowded) const {
    if (candidate_.self == nullptr) return false;
    const std::optional<NodeId> node = index_.nodes().Find(candidate_.self->nominated_node);
    if (!node || !crowded.Contains(*node)) return false;
    const auto is_leaving = [](const PotentialVictim& each) {
      return IsTerminatingByPreemption(*each.pod->object);
    };
    return absl::c_any_of(PotentialVictimsOn(index_, *node, candidate_.pod.priority), is_leaving);
  }

  PreemptionSearch Run(const NodeSet& crowded) && {
    const size_t nodes = index_.nodes().all().size();
    reasons_[kNoHelp] = nodes - crowded.size();
    if (index_.HasPlacedPodBelow(candidate_.pod.priority)) {
      crowded.ForEach([this](NodeId node) { SelectVictimsOn(node); });
    } else {
      reasons_[kNoVictims] = crowded.size();
    }
    if (!search_.found) search_.why_not = UnavailableNodesMessage(nodes, reasons_);
    absl::c_sort(search_.retry_on);
    search_.retry_on.erase(std::unique(search_.retry_on.begin(), search_.retry_on.end()),
                           search_.retry_on.end());
    return std::move(search_);
  }

 private:
  // What the victims on one node cost. Lower is better, and the members are compared in this order.
  struct Rank {
    int budget_violations = 0;
    int64_t highest_priority = 0;
    int64_t priority_sum = 0;
    size_t victims = 0;
    int64_t negated_start_time = 0;  // The start time is that of the most important victim.
    std::string_view node;

    friend auto operator<=>(const Rank&, const Rank&) = default;
  };

  void SelectVictimsOn(NodeId node) {
    std::vector<PotentialVictim> potential_victims =
        PotentialVictimsOn(index_, node, candidate_.pod.priority);
    if (potential_victims.empty()) {
      ++reasons_[kNoVictims];
      return;
    }
    // Any victim here would outrank the best node's most important one.
    const bool cannot_be_best = search_.found && best_.budget_violations == 0 &&
                                potential_victims.back().priority() > best_.highest_priority;
    if (cannot_be_best) return;

    Trial trial(index_);
    for (const PotentialVictim& each : potential_victims) AddToNode(trial, *each.pod, node, -1);
    if (const Filtered emptied = FilterOn(node); emptied.feasible.empty()) {
      for (const Rejection& rejection : emptied.rejections) ++reasons_[rejection.reason];
      absl::c_copy(emptied.retry_on, std::back_inserter(search_.retry_on));
      return;
    }
    budgets_.MarkViolations(potential_victims);
    absl::c_stable_partition(potential_victims,
                             [](const PotentialVictim& each) { return each.violates_budget; });
    std::vector<PotentialVictim> victims;
    for (const PotentialVictim& each : potential_victims) {
      AddToNode(trial, *each.pod, node, 1);
      if (!FilterOn(node).feasible.empty()) continue;
      AddToNode(trial, *each.pod, node, -1);
      victims.push_back(each);
    }
    if (!victims.empty()) KeepIfBest(node, std::move(victims));
  }

  // Puts a pod back on the node if `pods` is 1, and takes it off if `pods` is -1. Kubernetes takes
  // a terminating victim off the spread counts too, though it was never in them.
  void AddToNode(Trial& trial, const IndexedPod& pod, NodeId node, int pods) const {
    if (pods > 0) {
      trial.Add(pod, node);
    } else {
      trial.Remove(pod, node);
    }
    if (!pod.object->terminating()) return;
    for (const SpreadConstraint& constraint : candidate_.pod.spread) {
      if (constraint.hard && pod.compiled->label_class->IsIn(constraint.pods->set())) {
        trial.Adjust(constraint.pods, node, pods);
      }
    }
  }

  void KeepIfBest(NodeId node, std::vector<PotentialVictim> victims) {
    absl::c_stable_sort(victims, IsMoreImportant);
    Preemption preemption{.node = node};
    int64_t sum = 0;
    for (const PotentialVictim& victim : victims) {
      preemption.victims.push_back(victim.pod);
      if (victim.violates_budget) ++preemption.budget_violations;
      // The offset makes every term positive, so that fewer victims give a smaller sum.
      sum += victim.priority() - std::numeric_limits<int32_t>::min();
    }
    const Rank rank{.budget_violations = preemption.budget_violations,
                    .highest_priority = victims[0].priority(),
                    .priority_sum = sum,
                    .victims = victims.size(),
                    .negated_start_time = -victims[0].started,
                    .node = index_.nodes().name(node)};
    if (search_.found && best_ <= rank) return;
    best_ = rank;
    search_.found = std::move(preemption);
  }

  Filtered FilterOn(NodeId node) { return Filter(index_, profile_, candidate_, NodeSet::Of(node)); }

  ClusterIndex& index_;
  const Profile& profile_;
  const Candidate& candidate_;
  Budgets budgets_;
  ReasonCounts reasons_;
  PreemptionSearch search_;
  Rank best_;
};

}  // namespace

PreemptionSearch SearchPreemption(ClusterIndex& index, const Profile& profile,
                                  const Candidate& candidate, const Decision& decision) {
  if (!profile.config.preempts || decision.refusal || index.nodes().all().empty()) return {};
  if (!candidate.pod.preempts) {
    return {.why_not = "not eligible due to preemptionPolicy=Never.", .keeps_nomination = true};
  }
  VictimSearch search(index, profile, candidate);
  if (search.AwaitsEarlierVictims(decision.crowded)) {
    return {.why_not = "not eligible due to a terminating pod on the nominated node.",
            .keeps_nomination = true,
            .retry_on = {Signal::kResourcesFreed}};
  }
  return std::move(search).Run(decision.crowded);
}

}  // namespace pinnace::scheduler
