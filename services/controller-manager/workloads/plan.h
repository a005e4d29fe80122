#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/time/time.h>

#include "libs/client/write.h"
#include "libs/views/workloads.h"
#include "pinnace/v1/pod.pb.h"
#include "services/controller-manager/shared/cache_view.h"
#include "services/controller-manager/shared/creation_pacer.h"
#include "services/controller-manager/shared/object_groups.h"
#include "services/controller-manager/workloads/failure_streak.h"

// The controllers of Deployments, DaemonSets, StatefulSets and Jobs are each one pure function from
// a WorkloadView to a WorkloadPlan. WorkloadController calls that function and carries out the
// plan.
namespace pinnace::controller_manager {

// All that a workload's next step depends on.
struct WorkloadView {
  // Returns the objects of `kind` that the workload controls, in the order of their names.
  std::vector<ObjectPtr> Controlled(const Kind& kind) const;
  // Returns the controlled objects that count as the workload's. A workload that is being deleted
  // releases nothing, so this leaves out the objects that its selector no longer matches.
  std::vector<ObjectPtr> Owned(const Kind& kind) const;
  // Returns the object of that name in the workload's namespace, or null.
  const ObjectPtr& Find(const Kind& kind, absl::string_view name) const {
    return cache.Find(kind, workload.ns(), name);
  }
  bool InTerminatingNamespace() const { return cache.IsNamespaceTerminating(workload.ns()); }

  const Object& workload;
  absl::Time now;
  const CacheView& cache;
  const ObjectGroups& dependents;  // Objects of every kind, by the uid of each of their owners.
  CreationPacer::Allowance allowance;
  // Why the api-server refused the workload's last create, or empty if it did not.
  absl::string_view create_refusal;
  // The streak that the workload's last plan returned, or null if it returned none.
  const FailureStreak* failure_streak = nullptr;
};

// The writes and events of one sync of a workload.
struct WorkloadPlan {
  // An event to record on the workload.
  struct Event {
    std::string reason;
    std::string message;
    bool warning = false;
  };
  // A write, and the events to record if it succeeds. In the messages of those events, "$0" stands
  // for the name of the written object, which the api-server may have generated.
  struct Action {
    Write write;
    std::vector<Event> events;
  };

  void Add(Write write, std::vector<Event> events = {}) {
    actions.push_back({std::move(write), std::move(events)});
  }
  // Reports a problem that no write can mend. The warning is recorded at each sync.
  void Warn(std::string reason, std::string message) {
    warnings.push_back({std::move(reason), std::move(message), /*warning=*/true});
  }
  // Returns whether the view's allowance lets the plan create one more pod. If the allowance is
  // zero, the plan asks to be requeued when that will have changed.
  bool MayCreate(const WorkloadView& view);
  void CreatePod(const v1::Pod& pod);
  void DeletePod(const Object& pod);
  // Normalizes `status` and writes it, unless the workload has that status already.
  void SetStatus(const Object& workload, Message& status, std::vector<Event> events = {});
  // Asks for another sync after `wait`. Of several such requests, the earliest counts.
  void RequeueAfter(absl::Duration wait) {
    again_after = std::min(wait, again_after.value_or(wait));
  }

  std::vector<Action> actions;
  std::vector<Event> warnings;
  int pods_created = 0;
  std::optional<absl::Duration> again_after;
  std::optional<FailureStreak> failure_streak;  // To be shown to the workload's next plan.
};

// Returns a new pod of the template, which `workload` controls and which is named after it.
v1::Pod PodFrom(const v1::PodTemplateSpec& pod_template, const Object& workload);

// Returns whether the pod has been Ready for `min_ready`. If the pod is Ready but must still wait,
// `plan` asks to be requeued at the end of that wait.
bool IsAvailable(const ObjectPtr& pod, absl::Duration min_ready, absl::Time now,
                 WorkloadPlan& plan);

// Orders objects by creation time, and those of the same second by name.
bool IsOlder(const ObjectPtr& a, const ObjectPtr& b);

}  // namespace pinnace::controller_manager
