#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>
#include <absl/types/span.h>

#include "libs/client/work_queue.h"
#include "services/controller-manager/shared/context.h"
#include "services/controller-manager/shared/owner_tracker.h"
#include "services/controller-manager/workloads/plan.h"

namespace pinnace::controller_manager {

// What is particular to one kind of workload.
struct WorkloadKind {
  const Kind& kind;
  const char* controller_name;  // The source of the controller's events.
  // The kinds that a workload controls, and adopts by selector.
  std::vector<const Kind*> dependents;
  WorkloadPlan (*plan)(const WorkloadView&);
  // Returns whether a workload may control an object that its selector matches. If this is null, a
  // workload may control every such object.
  bool (*may_control)(const Object& workload, const Object& dependent) = nullptr;
  // Whether a workload releases a ControllerRevision that its selector no longer matches.
  bool releases_revisions = true;
  // The reason of the event that reports a refused create.
  const char* failed_create_reason = "FailedCreate";
  bool paces_failures = false;  // Whether a workload slows down when its pods keep failing.
  // Returns whether a workload adopts and releases at all. If this is null, every workload does. A
  // workload that is being deleted never does.
  bool (*claims_dependents)(const Object& workload) = nullptr;
  // If not null, a finalizer that is added on adoption and removed on release.
  const char* finalizer = nullptr;
};

// Carries out the plans of one kind of workload. A sync first adopts what the selector matches and
// releases what it no longer matches, so that a plan sees only the workload's own dependents. As in
// every controller, a workload is not synced again until the cache shows its last writes.
class WorkloadController {
 public:
  WorkloadController(ControllerContext context, WorkloadKind kind);

  // Queues a sync for a change that is neither to a workload nor to its dependents.
  void Enqueue(const ObjectKey& key) { workloads_.Enqueue(key); }
  // Queues a sync of every workload in the namespace, or in all namespaces if `ns` is empty.
  void EnqueueAllIn(absl::string_view ns);

 private:
  struct TrackedWorkload : TrackedOwner {
    // The pacer's round in which each active pod appeared, by the pod's uid.
    absl::flat_hash_map<std::string, int> pod_rounds;
    std::optional<FailureStreak> failure_streak;  // As the workload's last plan returned it.
  };
  // The adoptions and releases that a workload needs before it can be planned.
  struct Claims {
    std::vector<Write> writes;
    bool adopts = false;
  };
  // What is kept of a plan's action while its write is in flight.
  struct SentAction {
    const Kind* created_kind = nullptr;  // Null unless the write is a create.
    std::vector<WorkloadPlan::Event> events;
  };

  void OnWorkloadChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnDependentChanged(const ObjectPtr& before, const ObjectPtr& after);
  // Tells the owner's pacer if the pod has become ready, or has failed early.
  void UpdatePacer(TrackedWorkload& owner, const ObjectPtr& before, const ObjectPtr& after);

  Step Sync(TrackedWorkload& tracked);
  WorkloadView ViewOf(const TrackedWorkload& tracked) const;
  Claims ClaimDependents(const TrackedWorkload& tracked, const WorkloadView& view) const;
  Step CarryOut(const ObjectPtr& workload, WorkloadPlan plan);
  void OnResults(const Object& workload, const std::vector<SentAction>& actions,
                 absl::Span<const WriteResult> results);
  void RecordEvent(const Object& workload, const WorkloadPlan::Event& event,
                   absl::string_view written_name);

  const ControllerContext context_;
  const WorkloadKind kind_;
  OwnerTracker<TrackedWorkload> workloads_;
};

}  // namespace pinnace::controller_manager
