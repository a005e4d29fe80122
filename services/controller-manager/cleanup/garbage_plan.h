#pragma once

#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/strings/string_view.h>

#include "libs/client/write.h"
#include "libs/object/object.h"
#include "services/controller-manager/cleanup/removed_owners.h"
#include "services/controller-manager/shared/known_kinds.h"
#include "services/controller-manager/shared/object_groups.h"

namespace pinnace::controller_manager {

// Who owns whom, at one revision. An owner is stored before any object can know its uid, so an
// owner of a known kind that is missing from the graph is gone for good. That holds only because
// definitions, owners and dependents of all kinds come through one watch.
struct OwnerGraph {
  // Returns the object with that uid, or null.
  absl::FunctionRef<const Object*(absl::string_view uid)> find;
  const ObjectGroups& dependents;  // By the uid of each of their owners.
  const KnownKinds& known_kinds;   // The kinds that an owner reference can name.
  const RemovedOwners& removed;
};

// What an owner reference leads to.
enum class OwnerState {
  kPresent,
  // The owner is gone, or is not of that kind and name in the dependent's namespace. An owner whose
  // kind is no longer defined is absent only if the collector saw it removed.
  kAbsent,
  // The reference names a kind or a version that is not served, or a namespaced kind from a
  // dependent that has no namespace.
  kUnresolvable,
  // The owner is being deleted, and waits until no dependent refers to its uid. The rest of the
  // reference does not matter.
  kOrphaning,
  // The owner is being deleted in the foreground, and waits for its blocking dependents to go.
  kWaiting,
};

OwnerState StateOfOwner(const Object& dependent, const Owner& owner, const OwnerGraph& graph);

// Returns the dependent's invalid references to objects in other namespaces.
std::vector<const Owner*> OwnersInOtherNamespaces(const Object& dependent, const OwnerGraph& graph);

struct GarbagePlan {
  enum class Action { kNone, kDelete, kDropOwners, kUnblockOwners, kDropFinalizer };

  Action action = Action::kNone;
  Propagation propagation = Propagation::kBackground;  // For kDelete.
  std::vector<absl::string_view> owner_uids;           // For kDropOwners.
  absl::string_view finalizer;                         // For kDropFinalizer.
};

// Returns the garbage collector's next step for one object.
//
// As a dependent, the object drops its reference to an owner that is orphaning it. The object is
// deleted when all its owners are absent or waiting. While another owner is present, it only drops
// its references to the absent and waiting ones. While an owner is unresolvable, it does neither.
//
// As an owner that is being deleted, the object loses its finalizer when no dependent blocks it. If
// it waits for itself through a cycle of owners, it stops blocking its own owners.
//
// An object whose own kind is not known cannot be written. It is left alone, and blocks no owner.
GarbagePlan PlanGarbage(const Object& object, const OwnerGraph& graph);

}  // namespace pinnace::controller_manager
