#include "services/controller-manager/replicas/replica_controller.h"

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/views/pod_status.h"
#include "services/controller-manager/shared/edits.h"
#include "services/controller-manager/shared/refusal.h"

namespace pinnace::controller_manager {
namespace {

// How soon a set that lacks pods is synced again while its namespace is being deleted.
constexpr absl::Duration kTerminatingNamespaceRetry = absl::Minutes(1);

const char* ControllerNameOf(const Kind& kind) {
  return &kind == &kinds::kReplicaSet ? "replicaset-controller" : "replication-controller";
}

Write ToEvict(const Object& pod) {
  return {.kind = &kinds::kPod,
          .key = pod.key(),
          .action = Write::Evict(),
          .if_uid = std::string(pod.uid())};
}

}  // namespace

ReplicaController::ReplicaController(ControllerContext context, const Kind& kind)
    : context_(context),
      sets_(context, kind, ControllerNameOf(kind),
            std::bind_front(&ReplicaController::Sync, this)) {
  context.informer.OnChange(kind, std::bind_front(&ReplicaController::OnSetChanged, this));
  context.informer.OnChange(kinds::kPod, std::bind_front(&ReplicaController::OnPodChanged, this));
}

void ReplicaController::OnSetChanged(const ObjectPtr& before, const ObjectPtr& after) {
  TrackedSet* set = sets_.OnOwnerChanged(before, after).owner;
  if (set == nullptr) return;
  if (before && before->spec_bytes() == after->spec_bytes()) return;

  const ReplicaSpec old_spec = std::exchange(set->spec, ReplicaSpec::Of(*after));
  const bool labels_changed = old_spec.selector != set->spec.selector ||
                              old_spec.template_labels != set->spec.template_labels;
  if (!before || labels_changed) {
    sets_.SetSelector(*set, set->spec.selector);
    set->may_have_orphans = true;
    RebuildOwnedPods(*set);
  }
}

void ReplicaController::RebuildOwnedPods(TrackedSet& set) {
  set.pods = {};
  for (const ObjectPtr& dependent : context_.index.dependents().Get(set.object->uid())) {
    if (&dependent->kind() != &kinds::kPod || sets_.ControllerOf(dependent) != &set) continue;
    if (IsPodActive(*dependent)) set.pods.Add(dependent, set.spec, set.pacer.round());
  }
}

void ReplicaController::OnPodChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (sets_.empty()) return;
  const bool active = after && IsPodActive(*after);
  TrackedSet* const old_set = sets_.ControllerOf(before);
  TrackedSet* const new_set = active ? sets_.ControllerOf(after) : nullptr;

  std::optional<OwnedPods::Replica> old_replica;
  if (old_set != nullptr && IsPodActive(*before)) {
    old_replica = old_set->pods.Remove(*before);
    if (old_replica && !active && IsEarlyFailure(*before, after.get(), context_.Now())) {
      old_set->pacer.OnPodFailed(old_replica->round, context_.Now());
    }
    if (old_set != new_set) sets_.Enqueue(old_set->key);
  }

  if (new_set != nullptr) {
    const bool was_its_replica = old_replica && old_set == new_set;
    const int round = was_its_replica ? old_replica->round : new_set->pacer.round();
    new_set->pods.Add(after, new_set->spec, round);
    const bool became_ready = was_its_replica && !old_replica->view.ready && IsPodReady(*after);
    if (became_ready) new_set->pacer.OnPodReady(round);
    sets_.Enqueue(new_set->key);
  }

  if (active && after->controller() == nullptr) {
    for (const ObjectKey& key : sets_.Selecting(*after)) {
      sets_.FindByKey(key)->may_have_orphans = true;
      sets_.Enqueue(key);
    }
  }
}

Step ReplicaController::Sync(TrackedSet& set) {
  if (set.pods.count() == set.spec.replicas) set.refusal.reset();
  const ReplicaPlan plan = PlanReplicas(ViewOf(set), context_.Now());
  if (!plan.adopt.empty() && !set.check.confirmed()) {
    sets_.CheckBeforeAdopting(set);
    return {};
  }
  return CarryOut(set, plan);
}

ReplicaView ReplicaController::ViewOf(TrackedSet& set) {
  ReplicaView view{.set = *set.object,
                   .spec = set.spec,
                   .pods = set.pods,
                   .allowance = set.pacer.Allow(context_.Now()),
                   .refusal = set.refusal,
                   .nodes = &context_.cache.Table(kinds::kNode)};
  if (context_.cache.IsNamespaceTerminating(set.key.ns)) {
    view.allowance = {.pods = 0, .wait = kTerminatingNamespaceRetry};
  }
  if (set.may_have_orphans) {
    view.orphans = sets_.OrphansSelectedBy(set, kinds::kPod);
    std::erase_if(view.orphans, [](const ObjectPtr& pod) { return HasEnded(*pod); });
    set.may_have_orphans = !view.orphans.empty();
  }
  if (set.pods.count() > set.spec.replicas) view.related = RelatedPodsOf(set);
  return view;
}

std::vector<const OwnedPods*> ReplicaController::RelatedPodsOf(const TrackedSet& set) {
  const Owner* controller = set.object->controller();
  if (controller == nullptr) return {};
  std::vector<const OwnedPods*> related;
  for (const ObjectPtr& sibling : context_.index.dependents().Get(controller->uid)) {
    if (sibling->controller() == nullptr || sibling->controller()->uid != controller->uid) continue;
    if (const TrackedSet* tracked = sets_.FindByUid(sibling->uid())) {
      related.push_back(&tracked->pods);
    }
  }
  return related;
}

Step ReplicaController::CarryOut(TrackedSet& set, const ReplicaPlan& plan) {
  const Object& object = *set.object;
  Step step{.again_after = plan.again_after};

  // A plan creates pods or deletes them, never both. Those writes come first, and only their
  // results matter.
  const bool creates = plan.create > 0;
  if (creates) {
    step.writes.assign(plan.create, ToCreatePod(object, TemplateOf(object)));
    set.pacer.OnCreating(context_.Now());
  }
  for (const ObjectPtr& pod : plan.remove) step.writes.push_back(Write::ToDelete(*pod));
  if (!step.writes.empty()) {
    step.on_results = [this, uid = std::string(object.uid()), count = step.writes.size(),
                       creates](absl::Span<const WriteResult> results) {
      TrackedSet* tracked = sets_.FindByUid(uid);
      if (tracked == nullptr) return;
      if (creates) {
        OnCreateResults(*tracked, results.first(count));
      } else {
        OnDeleteResults(*tracked, results.first(count));
      }
    };
  }

  for (const ObjectPtr& pod : plan.evict) step.writes.push_back(ToEvict(*pod));
  for (const ObjectPtr& pod : plan.adopt) step.writes.push_back(ToAdopt(*pod, object));
  for (const ObjectPtr& pod : plan.release) step.writes.push_back(ToRelease(*pod, object));
  if (plan.status) step.writes.push_back(Write::ToSetStatus(object, *plan.status));
  return step;
}

void ReplicaController::OnCreateResults(TrackedSet& set, absl::Span<const WriteResult> results) {
  const absl::Status* last_refusal = nullptr;
  for (const WriteResult& result : results) {
    if (result.status.ok()) {
      sets_.events().Normal(*set.object, "SuccessfulCreate",
                            absl::StrCat("Created pod: ", result.name));
      set.OnCreated(kinds::kPod);
    } else if (IsRefusal(result.status)) {
      last_refusal = &result.status;
    }
  }
  if (last_refusal == nullptr) return;
  sets_.OnCreateRefused(set, *set.object, "FailedCreate", *last_refusal);
  sets_.Enqueue(set.key);  // The next sync reports the refusal in the set's status.
}

void ReplicaController::OnDeleteResults(TrackedSet& set, absl::Span<const WriteResult> results) {
  const absl::Status* last_refusal = nullptr;
  for (const WriteResult& result : results) {
    if (result.status.ok()) {
      sets_.events().Normal(*set.object, "SuccessfulDelete",
                            absl::StrCat("Deleted pod: ", result.name));
      set.refusal.reset();
    } else if (IsRefusal(result.status)) {
      last_refusal = &result.status;
    }
  }
  if (last_refusal == nullptr) return;
  set.refusal = {"FailedDelete", std::string(last_refusal->message())};
  sets_.events().Warning(*set.object, set.refusal->reason,
                         absl::StrCat("Error deleting: ", set.refusal->message));
}

}  // namespace pinnace::controller_manager
