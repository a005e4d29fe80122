#include "services/controller-manager/cleanup/garbage_plan.h"

#include <utility>

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_set.h>

#include "libs/api/well_known.h"

namespace pinnace {
namespace {

using Action = GarbagePlan::Action;
using State = OwnerLookup::State;

State StateOf(const Object& owner) {
  if (!owner.terminating()) return State::kPresent;
  if (owner.HasFinalizer(kOrphanFinalizer)) return State::kOrphaning;
  return owner.HasFinalizer(kForegroundFinalizer) ? State::kWaiting : State::kPresent;
}

bool IsHeldUp(const Object& object, const OwnerGraph& graph) {
  const bool orphaning = StateOf(object) == State::kOrphaning;
  return graph.dependents.Any(object.uid(), [&](const Object& dependent) {
    return absl::c_any_of(dependent.owners(), [&](const Owner& owner) {
      return owner.uid == object.uid() && (orphaning || owner.blocks_deletion) &&
             LookUpOwner(dependent, owner, graph).object != nullptr;
    });
  });
}

bool WaitsForItself(const Object& object, const OwnerGraph& graph) {
  absl::flat_hash_set<absl::string_view> seen;
  for (std::vector<const Object*> blockers = {&object}; !blockers.empty();) {
    const Object& blocker = *blockers.back();
    blockers.pop_back();
    for (const Owner& owner : blocker.owners()) {
      const OwnerLookup found = LookUpOwner(blocker, owner, graph);
      if (!owner.blocks_deletion || found.state != State::kWaiting) continue;
      if (owner.uid == object.uid()) return true;
      if (seen.insert(owner.uid).second) blockers.push_back(found.object);
    }
  }
  return false;
}

GarbagePlan PlanFinalizer(const Object& object, const OwnerGraph& graph) {
  const State state = StateOf(object);
  if (state == State::kPresent) return {};
  if (!IsHeldUp(object, graph)) {
    return {.action = Action::kDropFinalizer,
            .finalizer = state == State::kOrphaning ? kOrphanFinalizer : kForegroundFinalizer};
  }
  if (state == State::kWaiting && WaitsForItself(object, graph)) {
    return {.action = Action::kUnblockOwners};
  }
  return {};
}

Propagation PropagationFor(const Object& object, bool awaited, const OwnerGraph& graph) {
  if (awaited && graph.dependents.Count(object.uid()) > 0) return Propagation::kForeground;
  if (object.HasFinalizer(kOrphanFinalizer)) return Propagation::kOrphan;
  if (object.HasFinalizer(kForegroundFinalizer)) return Propagation::kForeground;
  return Propagation::kBackground;
}

}  // namespace

OwnerLookup LookUpOwner(const Object& dependent, const Owner& owner, const OwnerGraph& graph) {
  const Kind* kind = FindKind(owner.api_version, owner.kind);
  if (kind == nullptr || kind == &kinds::kEvent) return {};
  if (kind->namespaced && !dependent.kind().namespaced) return {};
  const Object* object = graph.find(*kind, kind->namespaced ? dependent.ns() : "", owner.name);
  if (object == nullptr || object->uid() != owner.uid) return {.state = State::kAbsent};
  return {StateOf(*object), object};
}

GarbagePlan PlanGarbage(const Object& object, const OwnerGraph& graph) {
  std::vector<absl::string_view> orphaning;
  std::vector<absl::string_view> leaving;
  bool awaited = false;
  for (const Owner& owner : object.owners()) {
    const State state = LookUpOwner(object, owner, graph).state;
    if (state == State::kOrphaning) orphaning.push_back(owner.uid);
    if (state != State::kPresent) leaving.push_back(owner.uid);
    awaited |= state == State::kWaiting;
  }
  if (object.terminating()) {
    if (orphaning.empty()) return PlanFinalizer(object, graph);
    return {.action = Action::kDropOwners, .owner_uids = std::move(orphaning)};
  }
  if (leaving.empty()) return {};
  if (!orphaning.empty() || leaving.size() < object.owners().size()) {
    return {.action = Action::kDropOwners, .owner_uids = std::move(leaving)};
  }
  return {.action = Action::kDelete, .propagation = PropagationFor(object, awaited, graph)};
}

}  // namespace pinnace
