#pragma once

#include <string>

#include <absl/container/flat_hash_map.h>

#include "libs/client/work_queue.h"
#include "services/controller-manager/cleanup/event_sweeper.h"
#include "services/controller-manager/shared/context.h"

namespace pinnace::controller_manager {

// Empties each namespace that is being deleted, as PlanNamespaceDeletion() says, clears its events,
// and then takes the "kubernetes" finalizer off, which lets the api-server remove it. Nothing can
// be created in such a namespace, so a namespace that is empty in the cache really is empty.
//
// As in Kubernetes, objects that are left over from a definition do not hold their namespace.
class NamespaceController {
 public:
  NamespaceController(ControllerContext context, EventSweeper& event_sweeper);

 private:
  struct EventClearing {
    bool done = false;
    Timer retry;
  };

  void OnContentChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnKindChanged(const Kind& kind);
  void EnqueueIfTerminating(absl::string_view ns);
  Step Reconcile(const ObjectKey& key);
  void ClearEvents(const ObjectPtr& ns);

  const ControllerContext context_;
  EventSweeper& event_sweeper_;
  WorkQueue queue_;
  // The namespaces that have nothing left but events, by uid.
  absl::flat_hash_map<std::string, EventClearing> clearing_;
};

}  // namespace pinnace::controller_manager
