#include "services/controller-manager/replicas/replica_plan.h"

#include <algorithm>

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
    for (const PodView* view : pods->Views()) ++counts[view->pod->node_name()];
  }
  return counts;
}

Spread SpreadOf(const ReplicaView& view) {
  Spread spread{
      .nodes = *view.nodes,
      .pods = CountPerNode(view.related.empty() ? std::vector{&view.pods} : view.related)};
  const auto pod = Object::Parsed<v1::PodTemplateSpec>(TemplateOf(view.set));
  for (const auto& constraint : pod.spec().topology_spread_constraints()) {
    spread.keys.push_back(constraint.topology_key());
  }
  spread.keys.insert(spread.keys.end(), {kZoneLabel, kHostnameLabel});
  return spread;
}

void PlanPods(const ReplicaView& view, absl::Time now, ReplicaPlan& plan) {
  for (const auto& [name, stray] : view.pods.strays()) {
    if (plan.release.size() == kMaxBurst) break;
    plan.release.push_back(stray);
  }
  const int missing =
      view.spec.replicas - view.pods.count() + static_cast<int>(view.pods.leaving().size());
  if (missing > 0) {
    plan.create = std::min(missing, view.allowance.pods);
    if (plan.create == 0) plan.again_after = view.allowance.wait;
  } else if (missing < 0) {
    const size_t count = std::min(-missing, kMaxBurst);
    plan.remove = view.set.Annotation(kKeepSpreadAnnotation) == "true"
                      ? ChooseVictimsEvenly(view.pods.Views(), count, SpreadOf(view), now)
                      : ChooseVictims(view.pods.Views(), count, CountPerNode(view.related), now);
    return;
  }
  int spare = view.pods.AvailableAt(now, view.spec.min_ready).available - view.spec.replicas;
  for (const auto& [name, pod] : view.pods.leaving()) {
    if (!IsPodReady(*pod) || spare-- > 0) plan.evict.push_back(pod);
  }
}

void ReportFailure(const ReplicaView& view, absl::Time now, v1::ReplicaSetStatus& status) {
  auto& conditions = *status.mutable_conditions();
  const auto existing = std::find_if(conditions.begin(), conditions.end(), [](const auto& each) {
    return each.type() == kReplicaFailure;
  });
  const bool failing = view.refusal.has_value() && view.pods.count() != view.spec.replicas;
  // The first message stays: each retry's names another pod, and would cost a write.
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
  ReportFailure(view, now, status);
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
