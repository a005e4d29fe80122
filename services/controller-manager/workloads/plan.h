#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/time/time.h>

#include "libs/client/write.h"
#include "libs/object/object_table.h"
#include "libs/views/workloads.h"
#include "pinnace/v1/pod.pb.h"
#include "services/controller-manager/shared/cluster_index.h"
#include "services/controller-manager/shared/creation_pacer.h"
#include "services/controller-manager/workloads/failure_streak.h"

// Deployments, DaemonSets, StatefulSets and Jobs are each one pure function from a view to a plan.
// WorkloadController is the shell of them all.
namespace pinnace::controller_manager {

struct WorkloadView {
  // The objects of that kind that `owner` controls, by name.
  std::vector<ObjectPtr> ControlledBy(const Object& owner, const Kind& kind) const;
  // Those of the workload. One that is being deleted releases nothing, so this leaves out what its
  // selector no longer matches.
  std::vector<ObjectPtr> Own(const Kind& kind) const;
  // In the workload's namespace. Null if there is none.
  const ObjectPtr& Find(const Kind& kind, absl::string_view name) const {
    return cache(kind).Find(self.ns(), name);
  }
  // Whether its namespace is being deleted, so that nothing can be created in it.
  bool InTerminatingNamespace() const;

  const Object& self;
  absl::Time now;
  absl::FunctionRef<const ObjectTable&(const Kind&)> cache;
  const ObjectGroups& dependents;
  CreationPacer::Allowance allowance;
  // Why the api-server refused the workload's last create, or empty if it did not.
  absl::string_view create_refusal;
  const FailureStreak* failure_streak = nullptr;  // That of the last plan, if it had one.
};

struct WorkloadPlan {
  // An event on the workload. If it goes with a write, it waits for that to succeed, and "$0" in it
  // stands for the name of what was written.
  struct Notice {
    std::string reason;
    std::string message;
    bool warning = false;
  };
  struct Action {
    Write write;
    std::vector<Notice> notices;
  };

  void Add(Write write, std::vector<Notice> notices = {}) {
    actions.push_back({std::move(write), std::move(notices)});
  }
  // Reports, at each look, a problem that no write can mend.
  void Warn(std::string reason, std::string message) {
    warnings.push_back({std::move(reason), std::move(message), /*warning=*/true});
  }
  // Whether the view's allowance lets one more pod be created. If not, it looks again when it
  // might.
  bool MayCreate(const WorkloadView& view);
  void CreatePod(const v1::Pod& pod);
  void DeletePod(const Object& pod);
  // Does nothing if the workload has that status already.
  void SetStatus(const Object& workload, Message& status, std::vector<Notice> notices = {});
  void LookAgainAfter(absl::Duration wait) {
    again_after = std::min(wait, again_after.value_or(wait));
  }

  std::vector<Action> actions;
  std::vector<Notice> warnings;
  int pods_created = 0;
  std::optional<absl::Duration> again_after;
  std::optional<FailureStreak> failure_streak;
};

// A pod of the template, which the workload controls and gives its name to.
v1::Pod PodFrom(const v1::PodTemplateSpec& pod_template, const Object& workload);

// Whether the pod has been Ready for `min_ready`. If it soon will have been, the plan looks again
// then.
bool IsAvailable(const ObjectPtr& pod, absl::Duration min_ready, absl::Time now,
                 WorkloadPlan& plan);

// The older first.
bool IsOlder(const ObjectPtr& a, const ObjectPtr& b);

}  // namespace pinnace::controller_manager
