#include "services/controller-manager/cleanup/garbage_collector.h"

#include <functional>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"
#include "services/controller-manager/shared/edits.h"

namespace pinnace::controller_manager {
namespace {

// Returns whether the object is being deleted in the foreground, or is orphaning its dependents.
bool IsWaitingForDependents(const Object& object) {
  return object.terminating() &&
         (object.HasFinalizer(kOrphanFinalizer) || object.HasFinalizer(kForegroundFinalizer));
}

}  // namespace

GarbageCollector::GarbageCollector(ControllerContext context)
    : context_(context),
      events_(context.env, context.writer, "garbage-collector-controller"),
      graph_{by_uid_, context.index.dependents(), context.cache.known_kinds()} {
  for (const Kind* kind : context_.cache.cached_kinds()) {
    queues_.try_emplace(kind->number, "garbage-collection", context.env, context.writer,
                        [this, kind](const ObjectKey& key) { return Reconcile(*kind, key); });
    context.informer.OnChange(*kind, std::bind_front(&GarbageCollector::OnChanged, this));
  }
}

void GarbageCollector::OnChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (before) by_uid_.objects.erase(before->uid());
  if (after) by_uid_.objects.emplace(after->uid(), after.get());

  const bool waits = after && IsWaitingForDependents(*after);
  if (waits) Enqueue(*after);
  const bool began_to_wait =
      waits && (!before || !before->terminating() || before->Finalizers() != after->Finalizers());
  if (!after || began_to_wait) {
    const Object& owner = after ? *after : *before;
    for (const ObjectPtr& dependent : graph_.dependents.Get(owner.uid())) {
      Enqueue(*dependent);
    }
  }

  if (!before || !after || before->owners() != after->owners()) OnOwnersChanged(before, after);
}

void GarbageCollector::OnOwnersChanged(const ObjectPtr& before, const ObjectPtr& after) {
  // A former owner may have been waiting for this dependent.
  if (before) {
    for (const Owner& owner : before->owners()) {
      const Object* found = by_uid_(owner.uid);
      if (found != nullptr && found->terminating()) Enqueue(*found);
    }
  }
  if (after) {
    for (const Owner& owner : after->owners()) {
      if (StateOfOwner(*after, owner, graph_) != OwnerState::kPresent) Enqueue(*after);
    }
  }
}

void GarbageCollector::Enqueue(const Object& object) {
  queues_.at(object.kind().number).Add(object.key());
}

Step GarbageCollector::Reconcile(const Kind& kind, const ObjectKey& key) {
  const ObjectPtr& object = context_.cache.Find(kind, key);
  if (!object) return {};
  for (const Owner* owner : OwnersInOtherNamespaces(*object, graph_)) {
    events_.Warning(*object, "OwnerRefInvalidNamespace",
                    absl::StrCat("Its owner, the ", owner->kind, " ", owner->name,
                                 ", is in another namespace; an owner must be in its dependent's "
                                 "namespace, or in none"));
  }
  const GarbagePlan plan = PlanGarbage(*object, graph_);
  switch (plan.action) {
    case GarbagePlan::Action::kNone:
      break;
    case GarbagePlan::Action::kDelete: {
      Write write = Write::ToDelete(*object, {.propagation = plan.propagation});
      // The delete must conflict if the object has just gained an owner.
      write.if_revision = object->revision();
      return {.writes = {std::move(write)}};
    }
    case GarbagePlan::Action::kDropOwners:
      return {.writes = {ToDropOwners(*object, plan.owner_uids)}};
    case GarbagePlan::Action::kUnblockOwners:
      return {.writes = {ToUnblockOwners(*object)}};
    case GarbagePlan::Action::kDropFinalizer:
      return {.writes = {ToDropFinalizer(*object, plan.finalizer)}};
  }
  return {};
}

}  // namespace pinnace::controller_manager
