#pragma once

#include <string>

#include <absl/container/flat_hash_map.h>

#include "libs/client/work_queue.h"
#include "services/controller-manager/cleanup/event_sweeper.h"
#include "services/controller-manager/shared/context.h"

namespace pinnace::controller_manager {

// Empties each namespace that is being deleted, as PlanNamespaceDeletion() says, clears its events,
// and then takes the "kubernetes" finalizer off, which lets the api-server remove it. Nothing can
// be created in such a namespace, so once the cache shows it empty, it is.
class NamespaceController {
 public:
  NamespaceController(ControllerContext context, EventSweeper& events);

 private:
  struct Clearing {
    bool done = false;
    Timer retry;
  };

  Step Reconcile(const ObjectKey& key);
  void ClearEvents(const ObjectPtr& ns);

  const ControllerContext context_;
  EventSweeper& events_;
  WorkQueue queue_;
  // By uid, the namespaces in which only their events are left.
  absl::flat_hash_map<std::string, Clearing> clearing_;
};

}  // namespace pinnace::controller_manager
