#include "tools/plan/pod_fates.h"

#include <compare>
#include <deque>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/views/budgets.h"
#include "libs/views/jobs.h"
#include "libs/views/pod_status.h"
#include "libs/views/workloads.h"
#include "tools/inspect/drain.h"
#include "tools/inspect/pod_state.h"

namespace pinnace::plan {
namespace {

// Pods with the same key can take each other's place.
struct ReplacementKey {
  friend auto operator<=>(const ReplacementKey&, const ReplacementKey&) = default;

  inspect::WorkloadName workload;
  // The hash of the pod's template, with the name of a StatefulSet's pod or the node of a
  // DaemonSet's pod.
  std::string identity;
};

ReplacementKey ReplacementKeyOf(const Object& pod) {
  ReplacementKey key{.workload = inspect::WorkloadName::OfPod(pod),
                     .identity = absl::StrCat(pod.labels().Find(kTemplateHashLabel).value_or(""),
                                              pod.labels().Find(kRevisionHashLabel).value_or(""))};
  if (key.workload.Is(kinds::kStatefulSet)) absl::StrAppend(&key.identity, pod.name());
  if (key.workload.Is(kinds::kDaemonSet)) absl::StrAppend(&key.identity, pod.node_name());
  return key;
}

std::string WhyPending(const Object& pod) {
  if (std::optional<std::string> why = inspect::WhyUnschedulable(pod)) return *std::move(why);
  const auto spec = Object::Parsed<v1::PodSpec>(pod.spec_bytes());
  if (!spec.scheduling_gates().empty()) {
    return "it has schedulingGates, which the copy never removes";
  }
  return absl::StrCat("it is for the scheduler ", spec.scheduler_name(),
                      ", which the copy lacks; give its profile with --scheduler-config");
}

// Returns why the pod cannot be evicted, if the status of one of its budgets could not be worked
// out. The eviction's own refusal would quote the budget's counts, which then mean nothing.
std::optional<std::string> WhyBudgetAllowsNothing(const Object& pod, const inspect::Dump& objects) {
  for (const ObjectPtr& budget : objects.Of(kinds::kPodDisruptionBudget).InNamespace(pod.ns())) {
    const auto status = Object::Parsed<v1::PodDisruptionBudgetStatus>(budget->status_bytes());
    const auto* allowed = FindCondition(status.conditions(), kDisruptionAllowed);
    if (allowed == nullptr || allowed->reason() != kSyncFailed || !BudgetCoversPod(*budget, pod)) {
      continue;
    }
    return absl::StrCat("The disruption budget ", budget->name(),
                        " allows no eviction: ", allowed->message());
  }
  return std::nullopt;
}

// Whether the pod belongs to a running Job that replaces a pod only once that pod has ended.
bool WaitsForEndOfPod(const Object& pod, const inspect::Dump& objects) {
  const ObjectPtr controller = objects.ControllerOf(pod);
  if (controller == nullptr || &controller->kind() != &kinds::kJob) return false;
  const auto job = controller->As<v1::Job>();
  return job.spec().pod_replacement_policy() == "Failed" && !FinishTimeOf(job.status());
}

// Works out the fates for FatesOfPods().
class FateFinder {
 public:
  FateFinder(const ClusterCopy& copy, const inspect::UndrainedPods& undrained)
      : copy_(copy), index_(copy.index()), undrained_(undrained) {}

  std::vector<PodFate> Find(const ObjectTable& before) && {
    for (const auto& [key, pod] : index_.objects().Of(kinds::kPod)) {
      const ObjectPtr& old = before.Find(key);
      if (old == nullptr || old->uid() != pod->uid()) {
        VisitNewPod(pod);
      } else if (!pod->terminating() && old->node_name() != pod->node_name()) {
        Add(Type::kCreated, *pod, {.to = pod->node_name()}, "it was Pending");
      }
    }
    for (const auto& [key, pod] : before) {
      if (IsPodActive(*pod)) {
        VisitOldActivePod(*pod);
      } else {
        VisitOldInactivePod(*pod);
      }
    }
    for (const auto& [key, pods] : unmatched_new_pods_) {
      for (const ObjectPtr& pod : pods) Add(Type::kCreated, *pod, {.to = pod->node_name()}, "");
    }
    absl::c_stable_sort(fates_, [](const PodFate& a, const PodFate& b) {
      return std::tie(a.type, a.pod) < std::tie(b.type, b.pod);
    });
    return std::move(fates_);
  }

 private:
  using Type = PodFate::Type;
  struct Nodes {
    absl::string_view from;
    absl::string_view to;
  };

  void Add(Type type, const Object& pod, Nodes nodes, std::string reason) {
    fates_.push_back({.type = type,
                      .workload = inspect::WorkloadName::OfPod(pod),
                      .pod = pod.key(),
                      .from = std::string(nodes.from),
                      .to = std::string(nodes.to),
                      .reason = std::move(reason)});
  }

  void VisitNewPod(const ObjectPtr& pod) {
    if (std::string why = WhyStuck(*pod, *pod, /*was_ready=*/true); !why.empty()) {
      Add(Type::kStuck, *pod, {.from = pod->node_name()}, std::move(why));
      return;
    }
    if (pod->terminating()) return;
    if (pod->node_name().empty()) {
      Add(Type::kPending, *pod, {}, WhyPending(*pod));
    } else {
      unmatched_new_pods_[ReplacementKeyOf(*pod)].push_back(pod);
    }
  }

  // Visits a pod that was terminating or had ended before the change. Such a pod matters only if a
  // drain waits for it.
  void VisitOldInactivePod(const Object& pod) {
    const ObjectPtr& current = index_.Find(inspect::RefTo(pod));
    if (current == nullptr || current->uid() != pod.uid() || !undrained_.contains(pod.key())) {
      return;
    }
    Add(Type::kStuck, pod, {.from = pod.node_name()}, WhyDrainWaitsFor(*current));
  }

  void VisitOldActivePod(const Object& pod) {
    if (const ObjectPtr removed = copy_.FindRemovedPod(pod.uid())) {
      AddDeparture(pod, *removed);
      return;
    }
    const Object& current = *index_.Find(inspect::RefTo(pod));
    if (std::string why = WhyStuck(pod, current, IsPodReady(pod)); !why.empty()) {
      Add(Type::kStuck, pod, {.from = pod.node_name()}, std::move(why));
    } else if (!IsPodActive(current)) {
      AddDeparture(pod, current);
    }
  }

  // Adds the fate of a pod that has gone or is going. `last` is the pod as it last was.
  void AddDeparture(const Object& pod, const Object& last) {
    const ObjectPtr replacement = TakeReplacementFor(pod);
    const Nodes nodes{.from = pod.node_name(),
                      .to = replacement != nullptr ? replacement->node_name() : ""};
    const inspect::Disruption disruption = inspect::DisruptionOf(last);
    if (disruption == inspect::Disruption::kPreemption) {
      Add(Type::kPreempted, pod, nodes, "a pod of higher priority needs its room");
      return;
    }
    std::string reason = WhyRemoved(pod, disruption);
    const inspect::WorkloadName workload = inspect::WorkloadName::OfPod(pod);
    if (workload.Is(kinds::kPod)) reason += ", and nothing manages it";
    if (replacement != nullptr && HasAbsentController(pod, index_.objects())) {
      absl::StrAppend(&reason, ", and ", workload.ToString(), " is supposed to make one like it");
    }
    Add(replacement != nullptr ? Type::kMoved : Type::kDeleted, pod, nodes, std::move(reason));
  }

  // Returns a new pod that takes the place of `pod` and of no other, or null if none is left.
  ObjectPtr TakeReplacementFor(const Object& pod) {
    std::deque<ObjectPtr>& candidates = unmatched_new_pods_[ReplacementKeyOf(pod)];
    if (candidates.empty()) return nullptr;
    ObjectPtr replacement = std::move(candidates.front());
    candidates.pop_front();
    return replacement;
  }

  std::string WhyRemoved(const Object& pod, inspect::Disruption disruption) const {
    if (disruption == inspect::Disruption::kApiEviction) return "its node is drained";
    if (index_.IsDown(pod.node_name())) return "its node is lost";
    if (disruption == inspect::Disruption::kTaintEviction) {
      return "it does not tolerate a taint of its node";
    }
    return copy_.WasControllerDeleted(pod) ? "its owner is deleted" : "its workload has changed";
  }

  // Returns why a pod that still exists is stuck, or "" if it is not. `first` is the pod as it was
  // first seen, and `current` is the pod as it is now.
  std::string WhyStuck(const Object& first, const Object& current, bool was_ready) const {
    if (PhaseOf(first) == kFailed) return first.As<v1::Pod>().status().message();
    if (!IsPodActive(current)) return WhyStuckTerminating(current);
    if (const auto refusal = undrained_.find(first.key()); refusal != undrained_.end()) {
      return WhyBudgetAllowsNothing(current, index_.objects()).value_or(refusal->second);
    }
    if (index_.IsDown(first.node_name()) && was_ready && !inspect::IsDaemonOrMirrorPod(first)) {
      return IsEveryNodeDown() ? "no node is left, so it has nowhere to go and is not evicted"
                               : "it tolerates the loss of its node, so it is not replaced";
    }
    return "";
  }

  // Returns what is waiting for a terminating pod to be removed, or "" if nothing does.
  std::string WhyStuckTerminating(const Object& pod) const {
    const bool is_lost = index_.IsDown(pod.node_name());
    if (is_lost && inspect::WorkloadName::OfPod(pod).Is(kinds::kStatefulSet)) {
      return "a StatefulSet's pod is replaced only once its node confirms that it has stopped, or "
             "is deleted";
    }
    if (is_lost && WaitsForEndOfPod(pod, index_.objects())) {
      return "its Job replaces a pod only once its node confirms that it has stopped, or is "
             "deleted";
    }
    return undrained_.contains(pod.key()) ? WhyDrainWaitsFor(pod) : "";
  }

  // Returns why a pod that a drain has evicted does not go.
  std::string WhyDrainWaitsFor(const Object& pod) const {
    if (index_.IsDown(pod.node_name())) {
      return "its node is down, so the drain waits for ever to hear that it has stopped";
    }
    return absl::StrCat(
        "the drain waits for a controller that the copy lacks to remove its finalizer ",
        absl::StrJoin(pod.Finalizers(), " and "));
  }

  bool IsEveryNodeDown() const {
    for (const auto& [key, node] : index_.objects().Of(kinds::kNode)) {
      if (!index_.IsDown(key.name)) return false;
    }
    return true;
  }

  const ClusterCopy& copy_;
  const inspect::WorkloadIndex& index_;
  const inspect::UndrainedPods& undrained_;
  // The new pods that have a node, and are not yet known to replace an old pod.
  std::map<ReplacementKey, std::deque<ObjectPtr>> unmatched_new_pods_;
  std::vector<PodFate> fates_;
};

}  // namespace

std::vector<PodFate> FatesOfPods(const ObjectTable& before, const ClusterCopy& copy,
                                 const inspect::UndrainedPods& undrained) {
  return FateFinder(copy, undrained).Find(before);
}

}  // namespace pinnace::plan
