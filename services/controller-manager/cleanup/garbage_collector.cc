#include "services/controller-manager/cleanup/garbage_collector.h"

#include <functional>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"
#include "services/controller-manager/shared/cached_kinds.h"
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
      removed_owners_(context.env, context.index.dependents()),
      graph_{by_uid_, context.index.dependents(), context.known_kinds, removed_owners_},
      queue_("garbage-collection", context.env, context.writer,
             std::bind_front(&GarbageCollector::Reconcile, this)) {
  OnChangeOfAnyKind(context.informer, std::bind_front(&GarbageCollector::OnChanged, this));
  context.known_kinds.OnChange(std::bind_front(&GarbageCollector::OnKindChanged, this));
}

void GarbageCollector::OnChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (before) by_uid_.objects.erase(before->uid());
  if (after) by_uid_.objects.emplace(after->uid(), after.get());
  if (!after && before->kind().custom()) removed_owners_.Add(*before);

  const bool waits = after && IsWaitingForDependents(*after);
  if (waits) Enqueue(*after);
  const bool began_to_wait =
      waits && (!before || !before->terminating() || before->Finalizers() != after->Finalizers());
  if (!after || began_to_wait) EnqueueDependentsOf((after ? after : before)->uid());

  if (!before || !after || before->owners() != after->owners()) OnOwnersChanged(before, after);
}

void GarbageCollector::OnOwnersChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (before) {
    owners_by_kind_.RemoveOwnersOf(*before);
    // A former owner may have been waiting for this dependent.
    EnqueueTerminatingOwnersOf(*before);
  }
  if (after) {
    owners_by_kind_.AddOwnersOf(*after);
    for (const Owner& owner : after->owners()) {
      if (StateOfOwner(*after, owner, graph_) != OwnerState::kPresent) Enqueue(*after);
    }
  }
}

// A definition decides whether references to its kind resolve, whether the kind's objects can be
// written, and so whether they block their owners.
void GarbageCollector::OnKindChanged(const Kind& kind) {
  for (const std::string& uid : owners_by_kind_.UidsOf(kind)) EnqueueDependentsOf(uid);
  for (const auto& [key, object] : context_.cache.Table(kind)) {
    Enqueue(*object);
    EnqueueTerminatingOwnersOf(*object);
  }
}

void GarbageCollector::Enqueue(const Object& object) {
  queue_.Add({.name = std::string(object.uid())});
}

void GarbageCollector::EnqueueDependentsOf(absl::string_view uid) {
  for (const ObjectPtr& dependent : graph_.dependents.Get(uid)) Enqueue(*dependent);
}

void GarbageCollector::EnqueueTerminatingOwnersOf(const Object& dependent) {
  for (const Owner& owner : dependent.owners()) {
    const Object* found = by_uid_(owner.uid);
    if (found != nullptr && found->terminating()) Enqueue(*found);
  }
}

Step GarbageCollector::Reconcile(const ObjectKey& key) {
  const Object* object = by_uid_(key.name);
  if (object == nullptr) return {};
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
