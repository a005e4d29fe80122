#pragma once

#include <absl/container/flat_hash_map.h>

#include "libs/client/event_recorder.h"
#include "libs/client/work_queue.h"
#include "services/controller-manager/cleanup/garbage_plan.h"
#include "services/controller-manager/cleanup/owners_by_kind.h"
#include "services/controller-manager/cleanup/removed_owners.h"
#include "services/controller-manager/shared/context.h"

namespace pinnace::controller_manager {

// Deletes objects whose owners are gone, and carries out foreground and orphan deletion, as
// PlanGarbage() says. It covers every cached kind, built-in or custom.
class GarbageCollector {
 public:
  explicit GarbageCollector(ControllerContext context);

 private:
  // Every cached object, by its uid. Each key is a view into its object, which the cache keeps
  // alive. The call operator serves as OwnerGraph::find.
  struct UidIndex {
    const Object* operator()(absl::string_view uid) const {
      const auto found = objects.find(uid);
      return found != objects.end() ? found->second : nullptr;
    }
    absl::flat_hash_map<absl::string_view, const Object*> objects;
  };

  void OnChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnOwnersChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnKindChanged(const Kind& kind);
  void Enqueue(const Object& object);
  void EnqueueDependentsOf(absl::string_view uid);
  void EnqueueTerminatingOwnersOf(const Object& dependent);
  Step Reconcile(const ObjectKey& key);

  const ControllerContext context_;
  EventRecorder events_;
  UidIndex by_uid_;
  OwnersByKind owners_by_kind_;
  RemovedOwners removed_owners_;
  const OwnerGraph graph_;
  WorkQueue queue_;  // The name in each key is an object's uid, so one queue serves all kinds.
};

}  // namespace pinnace::controller_manager
