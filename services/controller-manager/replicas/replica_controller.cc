#include "services/controller-manager/replicas/replica_controller.h"

#include <functional>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/views/pod_status.h"
#include "services/controller-manager/shared/edits.h"

namespace pinnace::controller_manager {

ReplicaController::ReplicaController(ControllerContext context, const Kind& kind)
    : context_(context),
      kind_(kind),
      events_(context.env, context.writer,
              &kind == &kinds::kReplicaSet ? "replicaset-controller" : "replication-controller"),
      queue_(kind.plural, context.env, context.writer,
             [this](const ObjectKey& key) { return Reconcile(key); }) {
  context.informer.OnChange(kind, std::bind_front(&ReplicaController::OnSetChanged, this));
  context.informer.OnChange(kinds::kPod, std::bind_front(&ReplicaController::OnPodChanged, this));
}

void ReplicaController::OnSetChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (!after) {
    selectors_.Remove(before->key());
    sets_.erase(before->uid());
    return;
  }
  queue_.Add(after->key());
  Set& set = sets_[after->uid()];
  set.object = after;
  if (before && before->spec_bytes() == after->spec_bytes()) return;

  const ReplicaSpec old = std::exchange(set.spec, ReplicaSpec::Of(*after));
  if (before && TemplateOf(*before) != TemplateOf(*after)) set.pacer.Forgive();
  if (!before || old.selector != set.spec.selector ||
      old.template_labels != set.spec.template_labels) {
    selectors_.Put(after->key(), set.spec.selector);
    Recount(set);
  }
}

void ReplicaController::Recount(Set& set) {
  set.may_have_orphans = true;
  set.pods = {};
  for (const ObjectPtr& dependent : context_.index.dependents().Get(set.object->uid())) {
    if (&dependent->kind() == &kinds::kPod && SetControlling(dependent) == &set &&
        IsPodActive(*dependent)) {
      set.pods.Add(dependent, set.spec, set.pacer.round());
    }
  }
}

void ReplicaController::OnPodChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (sets_.empty()) return;
  const bool active = after && IsPodActive(*after);
  Set* const old_set = SetControlling(before);
  Set* const new_set = active ? SetControlling(after) : nullptr;

  std::optional<OwnedPods::Replica> old;
  if (old_set != nullptr && IsPodActive(*before)) {
    old = old_set->pods.Remove(*before);
    if (old && !active && IsEarlyFailure(*before, after.get(), context_.Now())) {
      old_set->pacer.OnPodFailed(old->round, context_.Now());
    }
    if (old_set != new_set) queue_.Add(old_set->object->key());
  }
  if (new_set != nullptr) {
    const bool known = old && old_set == new_set;
    const int round = known ? old->round : new_set->pacer.round();
    new_set->pods.Add(after, new_set->spec, round);
    if (known && !old->view.ready && IsPodReady(*after)) new_set->pacer.OnPodReady(round);
    queue_.Add(new_set->object->key());
  }
  if (active && after->controller() == nullptr) {
    for (const ObjectKey& key : selectors_.Selecting(*after)) {
      FindSet(context_.cache.Find(kind_, key)->uid())->may_have_orphans = true;
      queue_.Add(key);
    }
  }
}

ReplicaController::Set* ReplicaController::FindSet(absl::string_view uid) {
  const auto found = sets_.find(uid);
  return found == sets_.end() ? nullptr : &found->second;
}

ReplicaController::Set* ReplicaController::SetControlling(const ObjectPtr& pod) {
  const Owner* controller = pod ? pod->controller() : nullptr;
  Set* set = controller != nullptr ? FindSet(controller->uid) : nullptr;
  return set != nullptr && set->object->ns() == pod->ns() ? set : nullptr;
}

Step ReplicaController::Reconcile(const ObjectKey& key) {
  const ObjectPtr& object = context_.cache.Find(kind_, key);
  if (!object) return {};
  Set& set = *FindSet(object->uid());
  if (set.check.asking()) return {};
  const bool confirmed = set.check.TakeAnswer();
  if (set.pods.count() == set.spec.replicas) set.failure.reset();

  const ReplicaPlan plan = PlanReplicas(ViewOf(set), context_.Now());
  if (!plan.adopt.empty() && !confirmed) {
    set.check.Ask(context_, *object, [this, key] { queue_.Add(key); });
    return {};
  }
  return CarryOut(set, plan);
}

ReplicaView ReplicaController::ViewOf(Set& set) {
  const Object& object = *set.object;
  ReplicaView view{.set = object,
                   .spec = set.spec,
                   .pods = set.pods,
                   .allowance = set.pacer.Allow(context_.Now()),
                   .failure = set.failure,
                   .nodes = &context_.cache.Table(kinds::kNode)};
  const ObjectPtr& ns = context_.cache.Find(kinds::kNamespace, "", object.ns());
  if (ns && ns->terminating()) view.allowance = {.pods = 0, .wait = absl::Minutes(1)};

  if (set.may_have_orphans) {
    view.orphans = context_.index.orphans().Matching(kinds::kPod, object.ns(), set.spec.selector);
    std::erase_if(view.orphans, [](const ObjectPtr& pod) { return HasEnded(*pod); });
    set.may_have_orphans = !view.orphans.empty();
  }
  if (set.pods.count() > set.spec.replicas && object.controller() != nullptr) {
    const absl::string_view parent = object.controller()->uid;
    for (const ObjectPtr& sibling : context_.index.dependents().Get(parent)) {
      const Set* other = FindSet(sibling->uid());
      if (other != nullptr && sibling->controller() != nullptr &&
          sibling->controller()->uid == parent) {
        view.related.push_back(&other->pods);
      }
    }
  }
  return view;
}

Step ReplicaController::CarryOut(Set& set, const ReplicaPlan& plan) {
  const Object& object = *set.object;
  Step step{.again_after = plan.again_after};
  if (plan.create > 0) {
    step.writes.assign(plan.create, ToCreatePod(object, TemplateOf(object)));
    set.pacer.OnCreating(context_.Now());
  }
  for (const ObjectPtr& pod : plan.remove) step.writes.push_back(Write::ToDelete(*pod));
  if (!step.writes.empty()) {
    step.on_results = [this, uid = std::string(object.uid()), count = step.writes.size(),
                       creating = plan.create > 0](absl::Span<const WriteResult> results) {
      Set* writer = FindSet(uid);
      if (writer == nullptr) return;
      creating ? OnCreated(*writer, results.first(count))
               : OnRemoved(*writer, results.first(count));
    };
  }
  for (const ObjectPtr& pod : plan.evict) {
    step.writes.push_back({.kind = &kinds::kPod,
                           .key = pod->key(),
                           .action = Write::Evict(),
                           .if_uid = std::string(pod->uid())});
  }
  for (const ObjectPtr& pod : plan.adopt) step.writes.push_back(ToAdopt(*pod, object));
  for (const ObjectPtr& pod : plan.release) {
    step.writes.push_back(ToDropOwners(*pod, {object.uid()}));
  }
  if (plan.status) step.writes.push_back(Write::ToSetStatus(object, *plan.status));
  return step;
}

void ReplicaController::OnCreated(Set& set, absl::Span<const WriteResult> results) {
  const absl::Status* refusal = nullptr;
  for (const WriteResult& result : results) {
    if (IsRefusal(result.status)) refusal = &result.status;
    if (!result.status.ok()) continue;
    events_.Normal(*set.object, "SuccessfulCreate", absl::StrCat("Created pod: ", result.name));
    set.pacer.OnAccepted();
    set.failure.reset();
  }
  if (refusal == nullptr) return;
  set.pacer.OnRefused(context_.Now());
  Fail(set, "FailedCreate", "creating", *refusal);
  queue_.Add(set.object->key());
}

void ReplicaController::OnRemoved(Set& set, absl::Span<const WriteResult> results) {
  const absl::Status* refusal = nullptr;
  for (const WriteResult& result : results) {
    if (IsRefusal(result.status)) refusal = &result.status;
    if (!result.status.ok()) continue;
    events_.Normal(*set.object, "SuccessfulDelete", absl::StrCat("Deleted pod: ", result.name));
    set.failure.reset();
  }
  if (refusal != nullptr) Fail(set, "FailedDelete", "deleting", *refusal);
}

void ReplicaController::Fail(Set& set, const char* reason, absl::string_view doing,
                             const absl::Status& status) {
  set.failure = {reason, std::string(status.message())};
  events_.Warning(*set.object, reason, absl::StrCat("Error ", doing, ": ", status.message()));
}

}  // namespace pinnace::controller_manager
