#include "tools/pinnace/plan/forecast.h"

#include <deque>
#include <set>

#include "libs/api/pod_phase.h"
#include "libs/api/workloads.h"
#include "tools/pinnace/drill/drain.h"
#include "tools/pinnace/drill/narration.h"
#include "tools/pinnace/objects/applying.h"
#include "tools/pinnace/objects/output.h"

namespace pinnace::plan {
namespace {

using drill::Ref;
using Type = Fate::Type;

constexpr absl::Duration kDrainLimit = absl::Minutes(10);

// Pods with the same answer can take each other's place.
using Likeness = std::pair<Ref, std::string>;

Likeness LikenessOf(const Object& pod) {
  const Ref workload = drill::WorkloadOf(pod);
  const bool has_identity = workload.kind == &kinds::kStatefulSet;
  return {workload, absl::StrCat(pod.labels().Find(kTemplateHashLabel).value_or(""),
                                 pod.labels().Find(kRevisionHashLabel).value_or(""),
                                 has_identity ? pod.name() : "",
                                 workload.kind == &kinds::kDaemonSet ? pod.node_name() : "")};
}

bool IsLive(const Object& pod) { return !pod.terminating() && !HasEnded(pod); }

class Comparison {
 public:
  Comparison(const ObjectTable& before, const Copy& copy,
             std::map<ObjectKey, std::string> undrained)
      : copy_(copy), undrained_(std::move(undrained)) {
    for (const auto& [key, pod] : copy.census().objects().Of(kinds::kPod)) {
      const ObjectPtr& old = before.Find(key);
      const bool is_new = old == nullptr || old->uid() != pod->uid();
      if (old == pod || (is_new && NoteIfStuck(*pod, *pod, /*was_ready=*/true)) ||
          pod->terminating())
        continue;
      if (is_new && pod->node_name().empty()) {
        Add(Type::kPending, *pod).reason =
            drill::WhyUnschedulable(*pod).value_or("no scheduler has taken it up");
      } else if (is_new) {
        arrivals_[LikenessOf(*pod)].push_back(pod);
      } else if (old->node_name() != pod->node_name()) {
        Fate& fate = Add(Type::kCreated, *pod);
        fate.to = std::string(pod->node_name());
        fate.reason = "it was Pending";
      }
    }
    for (const auto& [key, pod] : before) {
      if (IsLive(*pod)) Follow(*pod);
    }
    for (const auto& [likeness, pods] : arrivals_) {
      for (const ObjectPtr& pod : pods)
        Add(Type::kCreated, *pod).to = std::string(pod->node_name());
    }
    absl::c_stable_sort(fates, [](const Fate& a, const Fate& b) {
      return std::tie(a.type, a.pod) < std::tie(b.type, b.pod);
    });
  }

  std::vector<Fate> fates;

 private:
  Fate& Add(Type type, const Object& pod) {
    return fates.emplace_back(Fate{type, drill::WorkloadOf(pod), pod.key()});
  }

  void Leave(Type type, const Object& pod, std::string reason, absl::string_view to = {}) {
    Fate& fate = Add(type, pod);
    fate.from = std::string(pod.node_name());
    fate.to = std::string(to);
    fate.reason = std::move(reason);
  }

  // For a pod that still exists.
  bool NoteIfStuck(const Object& first, const Object& last, bool was_ready) {
    const Kind* kind = drill::WorkloadOf(first).kind;
    const bool is_lost = copy_.census().IsDown(first.node_name());
    const auto held = undrained_.find(first.key());
    std::string why;
    if (PhaseOf(first) == kFailed) {
      why = first.As<v1::Pod>().status().message();
    } else if (!IsLive(last)) {
      if (is_lost && kind == &kinds::kStatefulSet)
        why =
            "a StatefulSet's pod is replaced only once its node confirms that it has stopped, or "
            "is deleted";
    } else if (held != undrained_.end()) {
      why = held->second;
    } else if (is_lost && was_ready && kind != &kinds::kDaemonSet) {
      why = "it tolerates the loss of its node, so it is not replaced";
    }
    if (!why.empty()) Leave(Type::kStuck, first, why);
    return !why.empty();
  }

  void Follow(const Object& pod) {
    const ObjectPtr removed = copy_.FindRemoved(pod.uid());
    const Object& last = removed != nullptr ? *removed : *copy_.census().Find(drill::RefTo(pod));
    const Ref workload = drill::WorkloadOf(pod);
    const bool is_lost = copy_.census().IsDown(pod.node_name());
    if (removed == nullptr && (NoteIfStuck(pod, last, IsPodReady(pod)) || IsLive(last))) return;
    ObjectPtr successor;
    if (std::deque<ObjectPtr>& alike = arrivals_[LikenessOf(pod)]; !alike.empty()) {
      successor = alike.front();
      alike.pop_front();
    }
    const absl::string_view to = successor != nullptr ? successor->node_name() : "";
    const std::string cause = drill::DisruptionOf(last).reason;
    if (cause == "PreemptionByScheduler")
      return Leave(Type::kPreempted, pod, "a pod of higher priority needs its room", to);
    std::string reason = cause == "EvictionByEvictionAPI" ? "its node is drained"
                         : is_lost                        ? "its node is lost"
                         : cause == "DeletionByTaintManager"
                             ? "it does not tolerate a taint of its node"
                             : "its workload has changed";
    if (workload.kind == &kinds::kPod) reason += ", and nothing manages it";
    Leave(successor != nullptr ? Type::kMoved : Type::kDeleted, pod, std::move(reason), to);
  }

  const Copy& copy_;
  const std::map<ObjectKey, std::string> undrained_;
  std::map<Likeness, std::deque<ObjectPtr>> arrivals_;
};

// Of the workloads that can move: a DaemonSet's pods go with their nodes.
std::vector<Harm> CountReady(const drill::Census& census) {
  std::vector<Harm> counts;
  for (const Ref& workload : census.Workloads()) {
    const int ready = census.Ready(workload);
    if (workload.kind->has_scale)
      counts.push_back({.workload = workload, .before = ready, .lowest = ready});
  }
  return counts;
}

std::vector<Harm> Assess(std::vector<Harm> counts, const drill::Census& census,
                         const std::vector<Fate>& fates) {
  std::map<Ref, std::string> obstacles;
  for (const Fate& fate : fates) {
    if (fate.type == Type::kPending || fate.type == Type::kStuck)
      obstacles.emplace(fate.workload, fate.reason);
  }
  std::vector<Harm> harmed;
  for (Harm& harm : counts) {
    harm.after = census.Ready(harm.workload);
    harm.wanted = census.Wanted(harm.workload).value_or(0);
    if (harm.after < std::min(harm.before, harm.wanted)) {
      harm.reason = absl::StrCat("is left with ", harm.after, " of ", harm.wanted, " ready");
      if (obstacles.contains(harm.workload))
        absl::StrAppend(&harm.reason, ": ", obstacles[harm.workload]);
    } else if (harm.lowest == 0 && harm.before > 0) {
      harm.reason = "has no pod ready until they are replaced";
    }
    if (!harm.reason.empty()) harmed.push_back(std::move(harm));
  }
  return harmed;
}

// What a later drain or loss takes away is measured against the better of before and after.
std::vector<Harm> CountAgain(const std::vector<Harm>& earlier, const drill::Census& census) {
  std::map<Ref, int> before;
  for (const Harm& harm : earlier) before[harm.workload] = harm.before;
  std::vector<Harm> counts = CountReady(census);
  for (Harm& harm : counts)
    harm.lowest = harm.before = std::max(harm.before, before[harm.workload]);
  return counts;
}

// The applied workloads that do not get the pods that they want, other than by their own choice.
// Those with a pod that has no live node are left out, as that pod's fate says it all.
std::vector<Harm> FindStalled(Copy& copy, const std::vector<NamedManifest>& manifests) {
  const drill::Census& census = copy.census();
  const std::set<std::string> no_obstacles = {
      "Paused",     "Partition",      "OnDelete",         "JobSuspended",
      "InProgress", "WaitingInOrder", "DisruptionBudget", "ProgressDeadlineExceeded"};
  const auto is_homeless = [&](const ObjectPtr& pod) {
    return pod->node_name().empty() || census.IsDown(pod->node_name());
  };
  std::vector<Harm> stalled;
  for (const auto& [manifest, key] : manifests) {
    const Ref ref{manifest.kind, key};
    const ObjectPtr workload = TemplateFieldOf(*ref.kind) != 0 ? census.Find(ref) : nullptr;
    if (workload == nullptr || pinnace::IsSettled(*workload) ||
        absl::c_any_of(census.PodsOf(ref), is_homeless)) {
      continue;
    }
    const WorkloadExplanation why = copy.Explain(*workload);
    for (const WorkloadExplanation::Cause& cause : why.causes) {
      if (no_obstacles.contains(cause.reason)) continue;
      const int ready = census.Ready(ref);
      stalled.push_back({ref, ready, ready, ready, census.Wanted(ref).value_or(0),
                         absl::StrCat("does not roll out: ", cause.reason, ": ", cause.message)});
      break;
    }
  }
  return stalled;
}

absl::Status ApplyTo(Copy& copy, const std::vector<NamedManifest>& manifests) {
  if (manifests.empty()) return absl::OkStatus();
  const auto results = copy.stage().Commit(ToApply(manifests, /*dry_run=*/false));
  if (!results.ok()) return results.status();
  copy.Settle();
  return JoinErrors(Refusals(manifests, *results));
}

}  // namespace

bool Forecast::is_clean() const {
  const auto is_trouble = [](const Fate& fate) {
    return fate.type == Type::kPending || fate.type == Type::kStuck;
  };
  return harmed.empty() && absl::c_none_of(pods, is_trouble);
}

absl::StatusOr<Forecast> Foresee(Copy& copy, const Change& change) {
  const drill::Census& census = copy.census();
  const ObjectTable before = census.objects().Of(kinds::kPod);
  std::vector<Harm> counts = CountReady(census);
  if (absl::Status status = ApplyTo(copy, change.apply); !status.ok()) return status;
  if (!change.apply.empty()) counts = CountAgain(counts, census);
  const std::vector<Harm> stalled = FindStalled(copy, change.apply);

  std::map<ObjectKey, std::string> undrained;
  if (!change.drain.empty()) {
    auto held = DrainNodes(copy.stage(), census, change.drain, kDrainLimit);
    if (!held.ok()) return held.status();
    undrained = *std::move(held);
    copy.Settle();
  }
  if (!change.lose.empty()) {
    copy.Lose(change.lose);
    for (Harm& harm : counts) {
      if (census.Wanted(harm.workload) > 0) harm.lowest = census.Ready(harm.workload);
    }
    copy.Settle();
  }
  Forecast forecast{.pods = Comparison(before, copy, std::move(undrained)).fates};
  forecast.harmed = Assess(std::move(counts), census, forecast.pods);
  for (const Harm& harm : stalled) {
    const auto same = std::ranges::find(forecast.harmed, harm.workload, &Harm::workload);
    if (same == forecast.harmed.end()) {
      forecast.harmed.push_back(harm);
    } else {
      absl::StrAppend(&same->reason, ", and ", harm.reason);
    }
  }
  return forecast;
}

}  // namespace pinnace::plan
