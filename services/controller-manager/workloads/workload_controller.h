#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "libs/client/event_recorder.h"
#include "libs/client/work_queue.h"
#include "services/controller-manager/shared/context.h"
#include "services/controller-manager/shared/owner_check.h"
#include "services/controller-manager/shared/selector_index.h"
#include "services/controller-manager/workloads/plan.h"

namespace pinnace::controller_manager {

// What is particular to one kind of workload.
struct WorkloadKind {
  const Kind& kind;
  const char* controller_name;          // The source of its events.
  std::vector<const Kind*> dependents;  // What it controls, and adopts by its selector.
  WorkloadPlan (*plan)(const WorkloadView&);
  // Whether it can control something that its selector matches. By default, it can.
  bool (*may_control)(const Object& workload, const Object& dependent) = nullptr;
  const char* failed_create_reason = "FailedCreate";  // Of the event about a refused create.
  bool paces_failures = false;  // Whether it slows down when its pods keep failing.
  // Whether it adopts and releases at all. By default, it does until it is deleted.
  bool (*claims_dependents)(const Object& workload) = nullptr;
  const char* finalizer = nullptr;  // Given to what it adopts, and taken from what it releases.
};

// Carries out the plans of one kind. It first adopts what the selector matches and releases what it
// no longer does, so that a plan sees only what is the workload's own. Like any controller, it does
// not plan again until the cache shows the writes of the last plan.
class WorkloadController {
 public:
  WorkloadController(ControllerContext context, WorkloadKind kind);

  // For changes to other things than its dependents. An empty namespace stands for all.
  void Enqueue(const ObjectKey& key) { queue_.Add(key); }
  void EnqueueAllIn(absl::string_view ns);

 private:
  struct Tracked {
    ObjectKey key;
    Selector selector;
    OwnerCheck check;
    CreationPacer pacer;
    std::string create_refusal;                    // Of its last create, if that was refused.
    absl::flat_hash_map<std::string, int> rounds;  // The pacer's, by the uid of each active pod.
    std::optional<FailureStreak> failure_streak;   // That of its last plan.
  };

  void OnWorkloadChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnDependentChanged(const ObjectPtr& before, const ObjectPtr& after);
  void Pace(Tracked& owner, const ObjectPtr& before, const ObjectPtr& after);
  Tracked* ControllerOf(const ObjectPtr& dependent);

  Step Reconcile(const ObjectKey& key);
  Step CarryOut(const ObjectPtr& workload, WorkloadPlan plan);

  const ControllerContext context_;
  const WorkloadKind kind_;
  EventRecorder events_;
  WorkQueue queue_;
  absl::node_hash_map<std::string, Tracked> tracked_;  // By uid.
  SelectorIndex selectors_;
};

}  // namespace pinnace::controller_manager
