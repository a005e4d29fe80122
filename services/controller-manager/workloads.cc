#include "services/controller-manager/workloads.h"

#include <functional>
#include <string>

#include "libs/views/pod_status.h"
#include "libs/views/scale.h"
#include "services/controller-manager/daemon_sets/daemon_plan.h"
#include "services/controller-manager/deployments/deployment_plan.h"
#include "services/controller-manager/deployments/deployment_status.h"
#include "services/controller-manager/jobs/job_plan.h"
#include "services/controller-manager/jobs/job_pods.h"
#include "services/controller-manager/stateful_sets/stateful_plan.h"

namespace pinnace::controller_manager {

Workloads::Workloads(ControllerContext context)
    : context_(context),
      deployments_(context, {.kind = kinds::kDeployment,
                             .controller_name = "deployment-controller",
                             .dependents = {&kinds::kReplicaSet},
                             .plan = PlanDeployment,
                             .failed_create_reason = kReplicaSetCreateError}),
      daemon_sets_(context, {.kind = kinds::kDaemonSet,
                             .controller_name = "daemonset-controller",
                             .dependents = {&kinds::kPod, &kinds::kControllerRevision},
                             .plan = PlanDaemonSet,
                             .paces_failures = true}),
      stateful_sets_(context, {.kind = kinds::kStatefulSet,
                               .controller_name = "statefulset-controller",
                               .dependents = {&kinds::kPod, &kinds::kControllerRevision},
                               .plan = PlanStatefulSet,
                               .may_control = StatefulSetMayControl,
                               .releases_revisions = false,
                               .paces_failures = true}),
      jobs_(context, {.kind = kinds::kJob,
                      .controller_name = "job-controller",
                      .dependents = {&kinds::kPod},
                      .plan = PlanJob,
                      .claims_dependents = JobClaimsPods,
                      .finalizer = kJobTrackingFinalizer}) {
  Informer& informer = context.informer;
  informer.OnChange(kinds::kNode, std::bind_front(&Workloads::OnNodeChanged, this));
  informer.OnChange(kinds::kPersistentVolumeClaim,
                    std::bind_front(&Workloads::OnClaimChanged, this));
  informer.OnChange(kinds::kPod, std::bind_front(&Workloads::OnPodChanged, this));
}

// A node's labels and taints decide which DaemonSets run on it.
void Workloads::OnNodeChanged(const ObjectPtr& before, const ObjectPtr& after) {
  const bool only_status_changed = before && after && before->labels() == after->labels() &&
                                   before->spec_bytes() == after->spec_bytes();
  if (!only_status_changed) daemon_sets_.EnqueueAllIn(/*ns=*/"");
}

void Workloads::OnClaimChanged(const ObjectPtr& before, const ObjectPtr& after) {
  const Object& claim = after ? *after : *before;
  stateful_sets_.EnqueueAllIn(claim.ns());
}

void Workloads::OnPodChanged(const ObjectPtr& before, const ObjectPtr& after) {
  const bool gone_or_ended = before && (!after || HasEnded(*after));
  if (!gone_or_ended) return;
  EnqueueStatefulSetNaming(*before);
  EnqueueDeploymentWaitingFor(*before);
}

// The StatefulSet "db" may be waiting for the name "db-2", whoever owned the pod of that name.
void Workloads::EnqueueStatefulSetNaming(const Object& pod) {
  const absl::string_view set_name = pod.name().substr(0, pod.name().rfind('-'));
  if (const ObjectPtr& set = context_.cache.Find(kinds::kStatefulSet, pod.ns(), set_name)) {
    stateful_sets_.Enqueue(set->key());
  }
}

// A Recreate rollout waits for the last old pod to stop. That changes nothing in the pod's
// ReplicaSet, which stopped counting the pod when its deletion began.
void Workloads::EnqueueDeploymentWaitingFor(const Object& pod) {
  if (pod.controller() == nullptr) return;
  const ObjectPtr& set = context_.cache.Find(kinds::kReplicaSet, pod.ns(), pod.controller()->name);
  if (set && set->controller() != nullptr && ReplicasOf(*set) == 0) {
    deployments_.Enqueue({std::string(set->ns()), std::string(set->controller()->name)});
  }
}

}  // namespace pinnace::controller_manager
