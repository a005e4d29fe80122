#include "services/controller-manager/replicas/replica_plan.h"

#include <algorithm>
#include <utility>

#include <absl/algorithm/container.h>

#include "libs/object/conditions.h"
#include "libs/object/encode.h"
#include "libs/object/well_known.h"
#include "libs/views/pod_status.h"
#include "services/controller-manager/replicas/victims.h"

namespace pinnace::controller_manager {
namespace {

constexpr char kReplicaFailure[] = "ReplicaFailure";

PodsPerNode CountPerNode(const std::vector<const OwnedPods*>& sets) {
  PodsPerNode counts;
  for (const OwnedPods* pods : sets) {
    for (const PodView* view : pods->Staying()) ++counts[view->pod->node_name()];
  }
  return counts;
}

Spread SpreadOf(const ReplicaView& view) {
  const std::vector<const OwnedPods*> only_own = {&view.pods};
  Spread spread{.nodes = *view.nodes,
                .pods = CountPerNode(view.related.empty() ? only_own : view.related)};
  const auto pod_template = Object::Parsed<v1::PodTemplateSpec>(TemplateOf(view.set));
  for (const auto& constraint : pod_template.spec().topology_spread_constraints()) {
    spread.topology_keys.push_back(constraint.topology_key());
  }
  spread.topology_keys.emplace_back(kZoneLabel);
  spread.topology_keys.emplace_back(kHostnameLabel);
  return spread;
}

std::vector<ObjectPtr> PodsToDelete(const ReplicaView& view, size_t count, absl::Time now) {
  if (view.set.Annotation(kKeepSpreadAnnotation) == "true") {
    return ChooseVictimsEvenly(view.pods.Staying(), count, SpreadOf(view), now);
  }
  return ChooseVictims(view.pods.Staying(), count, CountPerNode(view.related), now);
}

// Carries out each pending eviction of a pod that the set can do without: an unready one always,
// and a ready one if more pods are available than the set wants.
void PlanEvictions(const ReplicaView& view, absl::Time now, ReplicaPlan& plan) {
  int spare = view.pods.AvailableAt(now, view.spec.min_ready).available - view.spec.replicas;
  for (const auto& [name, pod] : view.pods.eviction_pending()) {
    if (IsPodReady(*pod)) {
      if (spare <= 0) continue;
      --spare;
    }
    plan.evict.push_back(pod);
  }
}

void PlanPods(const ReplicaView& view, absl::Time now, ReplicaPlan& plan) {
  for (const auto& [name, stray] : view.pods.strays()) {
    if (plan.release.size() == kMaxBurst) break;
    plan.release.push_back(stray);
  }
  const int staying = view.pods.count() - static_cast<int>(view.pods.eviction_pending().size());
  const int missing = view.spec.replicas - staying;
  if (missing < 0) {
    plan.remove = PodsToDelete(view, std::min(-missing, kMaxBurst), now);
    return;
  }
  if (missing > 0) {
    plan.create = std::min(missing, view.allowance.pods);
    if (plan.create == 0) plan.again_after = view.allowance.wait;
  }
  PlanEvictions(view, now, plan);
}

void SetReplicaFailureCondition(const ReplicaView& view, absl::Time now,
                                v1::ReplicaSetStatus& status) {
  auto& conditions = *status.mutable_conditions();
  const auto existing = absl::c_find_if(
      conditions, [](const auto& condition) { return condition.type() == kReplicaFailure; });
  const bool failing = view.refusal.has_value() && view.pods.count() != view.spec.replicas;
  // The condition keeps its first message. The message of each retry names another pod, so updating
  // it would cost a write each time.
  if (failing && existing == conditions.end()) {
    SetCondition(conditions, {kReplicaFailure, kTrue, view.refusal->reason, view.refusal->message},
                 now);
  } else if (!failing && existing != conditions.end()) {
    conditions.erase(existing);
  }
}

void PlanStatus(const ReplicaView& view, absl::Time now, ReplicaPlan& plan) {
  const auto [available, next_available] = view.pods.AvailableAt(now, view.spec.min_ready);
  if (next_available) {
    plan.again_after = std::min(*next_available, plan.again_after.value_or(*next_available));
  }
  auto status = Object::Parsed<v1::ReplicaSetStatus>(view.set.status_bytes());
  status.set_replicas(view.pods.count());
  status.set_fully_labeled_replicas(view.pods.fully_labeled());
  status.set_ready_replicas(view.pods.ready());
  status.set_available_replicas(available);
  status.set_observed_generation(view.set.generation());
  SetReplicaFailureCondition(view, now, status);
  if (Encode(status) != view.set.status_bytes()) plan.status = std::move(status);
}

}  // namespace

ReplicaPlan PlanReplicas(const ReplicaView& view, absl::Time now) {
  ReplicaPlan plan;
  if (!view.set.terminating()) {
    if (!view.orphans.empty()) {
      plan.adopt = view.orphans;
      plan.adopt.resize(std::min<size_t>(plan.adopt.size(), kMaxBurst));
      return plan;
    }
    PlanPods(view, now, plan);
  }
  PlanStatus(view, now, plan);
  return plan;
}

}  // namespace pinnace::controller_manager
