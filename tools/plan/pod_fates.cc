#include "tools/plan/pod_fates.h"

#include <deque>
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
#include "tools/drill/describe_change.h"
#include "tools/drill/drain.h"

namespace pinnace::plan {
namespace {

using Type = PodFate::Type;

// Pods with the same answer can take each other's place.
using Likeness = std::pair<inspect::WorkloadName, std::string>;

Likeness LikenessOf(const Object& pod) {
  const inspect::WorkloadName workload = inspect::WorkloadName::OfPod(pod);
  const bool has_identity = workload.Is(kinds::kStatefulSet);
  return {workload, absl::StrCat(pod.labels().Find(kTemplateHashLabel).value_or(""),
                                 pod.labels().Find(kRevisionHashLabel).value_or(""),
                                 has_identity ? pod.name() : "",
                                 workload.Is(kinds::kDaemonSet) ? pod.node_name() : "")};
}

bool IsLive(const Object& pod) { return !pod.terminating() && !HasEnded(pod); }

std::string WhyPending(const Object& pod) {
  if (std::optional<std::string> why = drill::WhyUnschedulable(pod)) return *std::move(why);
  const auto spec = Object::Parsed<v1::PodSpec>(pod.spec_bytes());
  if (!spec.scheduling_gates().empty()) {
    return "it has schedulingGates, which the copy never removes";
  }
  return absl::StrCat("it is for the scheduler ", spec.scheduler_name(),
                      ", which the copy lacks; give its profile with --scheduler-config");
}

// The eviction's own refusal quotes the counts of a budget even if those could not be worked out.
std::optional<std::string> WhyBudgetAllowsNothing(const Object& pod, const inspect::Dump& objects) {
  for (const ObjectPtr& budget : objects.Of(kinds::kPodDisruptionBudget).InNamespace(pod.ns())) {
    const auto status = Object::Parsed<v1::PodDisruptionBudgetStatus>(budget->status_bytes());
    const auto* allowed = FindCondition(status.conditions(), kDisruptionAllowed);
    if (allowed == nullptr || allowed->reason() != "SyncFailed" || !Guards(*budget, pod)) continue;
    return absl::StrCat("The disruption budget ", budget->name(),
                        " allows no eviction: ", allowed->message());
  }
  return std::nullopt;
}

bool WaitsForEndOfPod(const Object& pod, const inspect::Dump& objects) {
  const ObjectPtr controller = objects.ControllerOf(pod);
  if (controller == nullptr || &controller->kind() != &kinds::kJob) return false;
  const auto job = controller->As<v1::Job>();
  return job.spec().pod_replacement_policy() == "Failed" && !FinishOf(job.status());
}

class Comparison {
 public:
  Comparison(const ObjectTable& before, const ClusterCopy& copy,
             std::map<ObjectKey, std::string> undrained)
      : copy_(copy), undrained_(std::move(undrained)) {
    for (const auto& [key, pod] : copy.index().objects().Of(kinds::kPod)) {
      const ObjectPtr& old = before.Find(key);
      const bool is_new = old == nullptr || old->uid() != pod->uid();
      if (old == pod || (is_new && NoteIfStuck(*pod, *pod, /*was_ready=*/true)) ||
          pod->terminating()) {
        continue;
      }
      if (is_new && pod->node_name().empty()) {
        Add(Type::kPending, *pod).reason = WhyPending(*pod);
      } else if (is_new) {
        arrivals_[LikenessOf(*pod)].push_back(pod);
      } else if (old->node_name() != pod->node_name()) {
        PodFate& fate = Add(Type::kCreated, *pod);
        fate.to = std::string(pod->node_name());
        fate.reason = "it was Pending";
      }
    }
    for (const auto& [key, pod] : before) IsLive(*pod) ? Follow(*pod) : NoteIfDrainWaits(*pod);
    for (const auto& [likeness, pods] : arrivals_) {
      for (const ObjectPtr& pod : pods) {
        Add(Type::kCreated, *pod).to = std::string(pod->node_name());
      }
    }
    absl::c_stable_sort(fates, [](const PodFate& a, const PodFate& b) {
      return std::tie(a.type, a.pod) < std::tie(b.type, b.pod);
    });
  }

  std::vector<PodFate> fates;

 private:
  PodFate& Add(Type type, const Object& pod) {
    return fates.emplace_back(PodFate{type, inspect::WorkloadName::OfPod(pod), pod.key()});
  }

  void Leave(Type type, const Object& pod, std::string reason, absl::string_view to = {}) {
    PodFate& fate = Add(type, pod);
    fate.from = std::string(pod.node_name());
    fate.to = std::string(to);
    fate.reason = std::move(reason);
  }

  bool IsEveryNodeDown() const {
    return absl::c_all_of(copy_.index().objects().Of(kinds::kNode),
                          [&](const auto& node) { return copy_.index().IsDown(node.first.name); });
  }

  // For a pod that is on its way out, and has not gone. Empty if nothing waits for it.
  std::string WhyStuckLeaving(const Object& pod) const {
    const bool is_lost = copy_.index().IsDown(pod.node_name());
    if (is_lost && inspect::WorkloadName::OfPod(pod).Is(kinds::kStatefulSet)) {
      return "a StatefulSet's pod is replaced only once its node confirms that it has stopped, or "
             "is deleted";
    }
    if (is_lost && WaitsForEndOfPod(pod, copy_.index().objects())) {
      return "its Job replaces a pod only once its node confirms that it has stopped, or is "
             "deleted";
    }
    return undrained_.contains(pod.key()) ? WhyDrainWaitsFor(pod) : "";
  }

  // For a pod that has been evicted.
  std::string WhyDrainWaitsFor(const Object& pod) const {
    if (copy_.index().IsDown(pod.node_name())) {
      return "its node is down, so the drain waits for ever to hear that it has stopped";
    }
    return absl::StrCat(
        "the drain waits for a controller that the copy lacks to remove its finalizer ",
        absl::StrJoin(pod.Finalizers(), " and "));
  }

  // For a pod that still exists.
  bool NoteIfStuck(const Object& first, const Object& last, bool was_ready) {
    const bool is_lost = copy_.index().IsDown(first.node_name());
    const auto held = undrained_.find(first.key());
    std::string why;
    if (PhaseOf(first) == kFailed) {
      why = first.As<v1::Pod>().status().message();
    } else if (!IsLive(last)) {
      why = WhyStuckLeaving(last);
    } else if (held != undrained_.end()) {
      why = WhyBudgetAllowsNothing(last, copy_.index().objects()).value_or(held->second);
    } else if (is_lost && was_ready && !drill::IsDaemonOrMirrorPod(first)) {
      why = IsEveryNodeDown() ? "no node is left, so it has nowhere to go and is not evicted"
                              : "it tolerates the loss of its node, so it is not replaced";
    }
    if (!why.empty()) Leave(Type::kStuck, first, why);
    return !why.empty();
  }

  // For a pod that was on its way out, or had ended, before the change.
  void NoteIfDrainWaits(const Object& pod) {
    const ObjectPtr& last = copy_.index().Find(inspect::RefTo(pod));
    if (last == nullptr || last->uid() != pod.uid() || !undrained_.contains(pod.key())) return;
    Leave(Type::kStuck, pod, WhyDrainWaitsFor(*last));
  }

  void Follow(const Object& pod) {
    const ObjectPtr removed = copy_.FindRemoved(pod.uid());
    const Object& last = removed != nullptr ? *removed : *copy_.index().Find(inspect::RefTo(pod));
    const bool is_lost = copy_.index().IsDown(pod.node_name());
    if (removed == nullptr && (NoteIfStuck(pod, last, IsPodReady(pod)) || IsLive(last))) return;
    ObjectPtr replacement;
    if (std::deque<ObjectPtr>& alike = arrivals_[LikenessOf(pod)]; !alike.empty()) {
      replacement = alike.front();
      alike.pop_front();
    }
    const absl::string_view to = replacement != nullptr ? replacement->node_name() : "";
    const std::string cause = drill::DisruptionOf(last).reason;
    if (cause == "PreemptionByScheduler") {
      return Leave(Type::kPreempted, pod, "a pod of higher priority needs its room", to);
    }
    std::string reason = cause == "EvictionByEvictionAPI" ? "its node is drained"
                         : is_lost                        ? "its node is lost"
                         : cause == "DeletionByTaintManager"
                             ? "it does not tolerate a taint of its node"
                             : "its workload has changed";
    const inspect::WorkloadName workload = inspect::WorkloadName::OfPod(pod);
    if (workload.Is(kinds::kPod)) reason += ", and nothing manages it";
    if (replacement != nullptr && HasAbsentController(pod, copy_.index().objects())) {
      absl::StrAppend(&reason, ", and ", workload.ToString(), " is supposed to make one like it");
    }
    Leave(replacement != nullptr ? Type::kMoved : Type::kDeleted, pod, std::move(reason), to);
  }

  const ClusterCopy& copy_;
  const std::map<ObjectKey, std::string> undrained_;
  std::map<Likeness, std::deque<ObjectPtr>> arrivals_;
};

}  // namespace

std::vector<PodFate> FatesOfPods(const ObjectTable& before, const ClusterCopy& copy,
                                 std::map<ObjectKey, std::string> undrained) {
  return Comparison(before, copy, std::move(undrained)).fates;
}

}  // namespace pinnace::plan
