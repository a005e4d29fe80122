#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/container/node_hash_map.h>
#include <absl/types/span.h>

#include "libs/client/event_recorder.h"
#include "libs/client/work_queue.h"
#include "services/controller-manager/replicas/replica_plan.h"
#include "services/controller-manager/shared/context.h"
#include "services/controller-manager/shared/owner_check.h"
#include "services/controller-manager/shared/selector_index.h"

namespace pinnace::controller_manager {

// Keeps each ReplicaSet, or each ReplicationController, at its number of pods, by carrying out
// PlanReplicas(). It cannot overshoot: the queue does not look at a set again until the cache
// shows what became of the set's last writes.
class ReplicaController {
 public:
  ReplicaController(ControllerContext context, const Kind& kind);

 private:
  struct Set {
    ObjectPtr object;
    ReplicaSpec spec;
    OwnedPods pods;
    CreationPacer pacer;
    std::optional<ReplicaFailure> failure;
    bool may_have_orphans = true;
    OwnerCheck check;
  };

  void OnSetChanged(const ObjectPtr& before, const ObjectPtr& after);
  void Recount(Set& set);
  void OnPodChanged(const ObjectPtr& before, const ObjectPtr& after);
  Set* FindSet(absl::string_view uid);
  Set* SetControlling(const ObjectPtr& pod);

  Step Reconcile(const ObjectKey& key);
  ReplicaView ViewOf(Set& set);
  Step CarryOut(Set& set, const ReplicaPlan& plan);
  void OnCreated(Set& set, absl::Span<const WriteResult> results);
  void OnRemoved(Set& set, absl::Span<const WriteResult> results);
  void Fail(Set& set, const char* reason, absl::string_view doing, const absl::Status& status);

  const ControllerContext context_;
  const Kind& kind_;
  EventRecorder events_;
  WorkQueue queue_;
  absl::node_hash_map<std::string, Set> sets_;  // By uid.
  SelectorIndex selectors_;
};

}  // namespace pinnace::controller_manager
