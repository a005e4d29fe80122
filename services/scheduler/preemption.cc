#include "services/scheduler/preemption.h"

#include <cstdint>
#include <limits>
#include <map>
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

struct Prey {
  const IndexedPod* pod;
  int64_t started;       // In seconds. One that has not started is the youngest.
  bool guarded = false;  // Its going would break a budget.

  int64_t priority() const { return pod->compiled->priority; }
};

bool IsMoreImportant(const Prey& a, const Prey& b) {
  return std::pair(-a.priority(), a.started) < std::pair(-b.priority(), b.started);
}

// The node's pods of lower priority, the most important first.
std::vector<Prey> PreyOn(const ClusterIndex& index, NodeId node, int32_t priority) {
  std::vector<Prey> prey;
  for (const IndexedPod* pod : index.PodsOn(node)) {
    if (pod->compiled->priority >= priority) continue;
    const std::optional<int64_t> started = StartTimeOf(*pod->object);
    prey.push_back({pod, started.value_or(std::numeric_limits<int64_t>::max())});
  }
  absl::c_stable_sort(prey, IsMoreImportant);
  return prey;
}

// The budgets, parsed as their namespaces come up.
class Budgets {
 public:
  explicit Budgets(const ObjectTable& objects) : objects_(objects) {}

  // Each pod uses up one disruption of each of its budgets, in order.
  void MarkGuarded(std::vector<Prey>& prey) {
    std::map<const Budget*, int> used;
    for (Prey& each : prey) {
      const Object& pod = *each.pod->object;
      for (const Budget& budget : In(pod.ns())) {
        if (pod.labels().empty() || !budget.selector.Matches(pod.labels()) ||
            budget.status.disrupted_pods().contains(std::string(pod.name()))) {
          continue;
        }
        each.guarded |= ++used[&budget] > budget.status.disruptions_allowed();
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
      // Here, unlike in eviction, an empty selector guards nothing.
      Selector selector = Selector::From(budget.spec().selector()).value_or(Selector());
      if (!selector.empty()) entry->second.push_back({std::move(selector), budget.status()});
    }
    return entry->second;
  }

  const ObjectTable& objects_;
  std::map<absl::string_view, std::vector<Budget>> parsed_;
};

bool IsLeavingForAnother(const Object& pod) {
  if (!pod.terminating()) return false;
  const auto status = Object::Parsed<v1::PodStatus>(pod.status_bytes());
  const v1::PodCondition* target = FindCondition(status.conditions(), "DisruptionTarget");
  return target != nullptr && target->status() == kTrue && target->reason() == kPreemptedReason;
}

class Hunt {
 public:
  Hunt(ClusterIndex& index, const Profile& profile, const Candidate& candidate)
      : index_(index), profile_(profile), candidate_(candidate), budgets_(index.budgets()) {}

  bool AwaitsEarlierVictims(const NodeSet& crowded) const {
    if (candidate_.self == nullptr) return false;
    const std::optional<NodeId> node = index_.nodes().Find(candidate_.self->nominated_node);
    return node && crowded.Contains(*node) &&
           absl::c_any_of(PreyOn(index_, *node, candidate_.pod.priority),
                          [](const Prey& each) { return IsLeavingForAnother(*each.pod->object); });
  }

  PreemptionSearch Run(const NodeSet& crowded) && {
    const size_t nodes = index_.nodes().all().size();
    reasons_[kNoHelp] = nodes - crowded.size();
    if (index_.HasPlacedPodBelow(candidate_.pod.priority)) {
      crowded.ForEach([this](NodeId node) { Try(node); });
    } else {
      reasons_[kNoVictims] = crowded.size();
    }
    if (!search_.found) search_.why_not = SumUp(nodes, reasons_);
    absl::c_sort(search_.retry_on);
    search_.retry_on.erase(std::unique(search_.retry_on.begin(), search_.retry_on.end()),
                           search_.retry_on.end());
    return std::move(search_);
  }

 private:
  // Lower is better: violations, top priority, sum of priorities, victims, negated start, name.
  using Rank = std::tuple<int, int64_t, int64_t, size_t, int64_t, absl::string_view>;

  void Try(NodeId node) {
    std::vector<Prey> prey = PreyOn(index_, node, candidate_.pod.priority);
    if (prey.empty()) {
      ++reasons_[kNoVictims];
      return;
    }
    const bool hopeless =
        search_.found && std::get<0>(best_) == 0 && prey.back().priority() > std::get<1>(best_);
    if (hopeless) return;

    Trial trial(index_);
    for (const Prey& each : prey) Seat(trial, *each.pod, node, -1);
    if (const Filtered emptied = FilterOn(node); emptied.feasible.empty()) {
      for (const Rejection& rejection : emptied.rejections) ++reasons_[rejection.reason];
      absl::c_copy(emptied.retry_on, std::back_inserter(search_.retry_on));
      return;
    }
    budgets_.MarkGuarded(prey);
    absl::c_stable_partition(prey, [](const Prey& each) { return each.guarded; });
    std::vector<Prey> victims;
    for (const Prey& each : prey) {
      Seat(trial, *each.pod, node, 1);
      if (!FilterOn(node).feasible.empty()) continue;
      Seat(trial, *each.pod, node, -1);
      victims.push_back(each);
    }
    if (!victims.empty()) Consider(node, std::move(victims));
  }

  // `pods` is 1 or -1. Kubernetes takes a terminating victim off the spread counts too, though it
  // was never in them.
  void Seat(Trial& trial, const IndexedPod& pod, NodeId node, int pods) const {
    pods > 0 ? trial.Add(pod, node) : trial.Remove(pod, node);
    if (!pod.object->terminating()) return;
    for (const SpreadConstraint& constraint : candidate_.pod.spread) {
      if (constraint.hard && pod.compiled->label_class->IsIn(constraint.pods->set())) {
        trial.Adjust(constraint.pods, node, pods);
      }
    }
  }

  void Consider(NodeId node, std::vector<Prey> victims) {
    absl::c_stable_sort(victims, IsMoreImportant);
    Preemption preemption{.node = node};
    int64_t sum = 0;
    for (const Prey& victim : victims) {
      preemption.victims.push_back(victim.pod);
      preemption.budget_violations += victim.guarded ? 1 : 0;
      sum += victim.priority() - std::numeric_limits<int32_t>::min();
    }
    const Rank rank(preemption.budget_violations, victims[0].priority(), sum, victims.size(),
                    -victims[0].started, index_.nodes().name(node));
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
  Hunt hunt(index, profile, candidate);
  if (hunt.AwaitsEarlierVictims(decision.crowded)) {
    return {.why_not = "not eligible due to a terminating pod on the nominated node.",
            .keeps_nomination = true,
            .retry_on = {Signal::kResourcesFreed}};
  }
  return std::move(hunt).Run(decision.crowded);
}

}  // namespace pinnace::scheduler
