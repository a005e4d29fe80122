#pragma once

#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/strings/string_view.h>

#include "libs/client/write.h"
#include "libs/object/kind_set.h"
#include "libs/object/object.h"
#include "services/controller-manager/shared/object_groups.h"

namespace pinnace::controller_manager {

// Who owns whom, at one revision. As an owner is stored before any object can know its uid, an
// owner that is missing here is gone for good.
struct OwnerGraph {
  // The object with that uid, or null.
  absl::FunctionRef<const Object*(absl::string_view uid)> find;
  const ObjectGroups& dependents;  // By the uid of each of their owners.
  const KindSet& known_kinds;      // The kinds that an owner reference can name.
};

// What an owner reference leads to.
enum class OwnerState {
  kPresent,
  kAbsent,  // Gone, or not of that kind and name in the dependent's namespace.
  // Of a kind or version that is not served, or namespaced when the dependent is not.
  kUnresolvable,
  // Being deleted, once no dependent has its uid. The rest of the reference does not matter.
  kOrphaning,
  kWaiting,  // Being deleted in the foreground, once its blocking dependents are gone.
};

OwnerState StateOfOwner(const Object& dependent, const Owner& owner, const OwnerGraph& graph);

// The references whose uid is that of an object in another namespace, which is a mistake.
std::vector<const Owner*> OwnersInOtherNamespaces(const Object& dependent, const OwnerGraph& graph);

struct GarbagePlan {
  enum class Action { kNone, kDelete, kDropOwners, kUnblockOwners, kDropFinalizer };

  Action action = Action::kNone;
  Propagation propagation = Propagation::kBackground;  // For kDelete.
  std::vector<absl::string_view> owner_uids;           // For kDropOwners.
  absl::string_view finalizer;                         // For kDropFinalizer.
};

// The next step for one object.
//
// As a dependent, it forgets an owner that is orphaning it. It is deleted when all its owners are
// absent or waiting; while another is present, it only forgets those. While one is unresolvable,
// it does neither.
//
// As an owner that is being deleted, it loses its finalizer when no dependent holds it up. If it
// waits for itself through a cycle of owners, it stops blocking its own.
GarbagePlan PlanGarbage(const Object& object, const OwnerGraph& graph);

}  // namespace pinnace::controller_manager
