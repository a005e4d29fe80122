#pragma once

#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/strings/string_view.h>

#include "libs/api/object.h"
#include "libs/client/write.h"
#include "services/controller-manager/shared/cluster_index.h"

namespace pinnace {

// Who owns whom, at one revision. As an owner is stored before any object can know its uid, an
// owner that is missing here is gone for good.
struct OwnerGraph {
  // Null when there is no such object.
  absl::FunctionRef<const Object*(const Kind&, absl::string_view ns, absl::string_view name)> find;
  const ObjectGroups& dependents;  // By their owner's uid.
};

// What an owner reference leads to.
struct OwnerLookup {
  enum class State {
    kPresent,    // Also when there is no telling, as for a kind that Pinnace does not serve.
    kAbsent,     // Gone, replaced by a namesake, or in another namespace.
    kOrphaning,  // Being deleted, once its dependents no longer name it.
    kWaiting,    // Being deleted in the foreground, once its blocking dependents are gone.
  };
  State state = State::kPresent;
  const Object* object = nullptr;
};

OwnerLookup LookUpOwner(const Object& dependent, const Owner& owner, const OwnerGraph& graph);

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
// absent or waiting; while another is present, it only forgets those.
//
// As an owner that is being deleted, it loses its finalizer when no dependent holds it up. If it
// waits for itself through a cycle of owners, it stops blocking its own.
GarbagePlan PlanGarbage(const Object& object, const OwnerGraph& graph);

}  // namespace pinnace
