#include "services/controller-manager/cleanup/garbage_plan.h"

#include <utility>

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_set.h>

#include "libs/object/well_known.h"
#include "services/controller-manager/shared/cache_view.h"

namespace pinnace::controller_manager {
namespace {

OwnerState StateOf(const Object& owner) {
  if (!owner.terminating()) return OwnerState::kPresent;
  if (owner.HasFinalizer(kOrphanFinalizer)) return OwnerState::kOrphaning;
  return owner.HasFinalizer(kForegroundFinalizer) ? OwnerState::kWaiting : OwnerState::kPresent;
}

bool HasBlockingDependents(const Object& object, const OwnerGraph& graph) {
  const bool orphaning = StateOf(object) == OwnerState::kOrphaning;
  return graph.dependents.Any(object.uid(), [&](const Object& dependent) {
    if (!graph.known_kinds.Contains(dependent.kind())) return false;
    return absl::c_any_of(dependent.owners(), [&](const Owner& owner) {
      return owner.uid == object.uid() && (orphaning || owner.block_owner_deletion);
    });
  });
}

// Returns whether a chain of blocking references among waiting owners leads back to the object.
bool WaitsForItself(const Object& object, const OwnerGraph& graph) {
  absl::flat_hash_set<absl::string_view> seen;
  std::vector<const Object*> blockers = {&object};
  while (!blockers.empty()) {
    const Object& blocker = *blockers.back();
    blockers.pop_back();
    for (const Owner& owner : blocker.owners()) {
      const Object* blocked = graph.find(owner.uid);
      if (!owner.block_owner_deletion || blocked == nullptr) continue;
      if (StateOf(*blocked) != OwnerState::kWaiting) continue;
      if (owner.uid == object.uid()) return true;
      if (seen.insert(owner.uid).second) blockers.push_back(blocked);
    }
  }
  return false;
}

GarbagePlan PlanFinalizer(const Object& object, const OwnerGraph& graph) {
  const OwnerState state = StateOf(object);
  if (state == OwnerState::kPresent) return {};
  if (!HasBlockingDependents(object, graph)) {
    return {.action = GarbagePlan::Action::kDropFinalizer,
            .finalizer = state == OwnerState::kOrphaning ? kOrphanFinalizer : kForegroundFinalizer};
  }
  if (state == OwnerState::kWaiting && WaitsForItself(object, graph)) {
    return {.action = GarbagePlan::Action::kUnblockOwners};
  }
  return {};
}

Propagation PropagationFor(const Object& object, bool owner_waits, const OwnerGraph& graph) {
  if (owner_waits && graph.dependents.Count(object.uid()) > 0) return Propagation::kForeground;
  if (object.HasFinalizer(kOrphanFinalizer)) return Propagation::kOrphan;
  if (object.HasFinalizer(kForegroundFinalizer)) return Propagation::kForeground;
  return Propagation::kBackground;
}

// Returns the kind that a reference names, or null if the reference cannot be resolved.
const Kind* KindOfOwner(const Owner& owner, const OwnerGraph& graph) {
  if (const Kind* served = graph.known_kinds.FindByName(owner.api_version, owner.kind)) {
    return served;
  }
  const Kind* removed = graph.removed.KindOf(owner.uid);
  if (removed == nullptr || graph.known_kinds.Contains(*removed)) return nullptr;
  const bool is_named = removed->name == owner.kind && removed->group == GroupOf(owner.api_version);
  return is_named ? removed : nullptr;
}

}  // namespace

OwnerState StateOfOwner(const Object& dependent, const Owner& owner, const OwnerGraph& graph) {
  const Object* found = graph.find(owner.uid);
  if (found != nullptr && StateOf(*found) == OwnerState::kOrphaning) return OwnerState::kOrphaning;
  const Kind* kind = KindOfOwner(owner, graph);
  if (kind == nullptr) return OwnerState::kUnresolvable;
  if (found != nullptr && !graph.known_kinds.Contains(found->kind())) {
    return OwnerState::kUnresolvable;
  }
  // The graph cannot show that an owner of an uncached kind is gone.
  if (!IsCached(*kind)) return OwnerState::kPresent;
  if (kind->namespaced && !dependent.kind().namespaced) return OwnerState::kUnresolvable;
  const bool is_as_named = found != nullptr && &found->kind() == kind &&
                           found->name() == owner.name &&
                           (!kind->namespaced || found->ns() == dependent.ns());
  return is_as_named ? StateOf(*found) : OwnerState::kAbsent;
}

std::vector<const Owner*> OwnersInOtherNamespaces(const Object& dependent,
                                                  const OwnerGraph& graph) {
  std::vector<const Owner*> owners;
  for (const Owner& owner : dependent.owners()) {
    const Object* found = graph.find(owner.uid);
    if (found != nullptr && found->kind().namespaced && found->ns() != dependent.ns()) {
      owners.push_back(&owner);
    }
  }
  return owners;
}

GarbagePlan PlanGarbage(const Object& object, const OwnerGraph& graph) {
  if (!graph.known_kinds.Contains(object.kind())) return {};
  std::vector<absl::string_view> orphaning;
  std::vector<absl::string_view> not_present;
  bool owner_waits = false;
  bool unresolvable = false;
  for (const Owner& owner : object.owners()) {
    const OwnerState state = StateOfOwner(object, owner, graph);
    if (state == OwnerState::kOrphaning) orphaning.push_back(owner.uid);
    if (state != OwnerState::kPresent) not_present.push_back(owner.uid);
    if (state == OwnerState::kWaiting) owner_waits = true;
    if (state == OwnerState::kUnresolvable) unresolvable = true;
  }
  if (object.terminating() || unresolvable) {
    if (orphaning.empty()) return PlanFinalizer(object, graph);
    return {.action = GarbagePlan::Action::kDropOwners, .owner_uids = std::move(orphaning)};
  }
  if (not_present.empty()) return {};
  const bool has_present_owner = not_present.size() < object.owners().size();
  if (!orphaning.empty() || has_present_owner) {
    return {.action = GarbagePlan::Action::kDropOwners, .owner_uids = std::move(not_present)};
  }
  return {.action = GarbagePlan::Action::kDelete,
          .propagation = PropagationFor(object, owner_waits, graph)};
}

}  // namespace pinnace::controller_manager
