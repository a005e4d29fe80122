#include "services/controller-manager/workloads.h"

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
    : deployments_(context, {.kind = kinds::kDeployment,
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
  informer.OnChange(kinds::kNode, [this](const ObjectPtr& before, const ObjectPtr& after) {
    if (!before || !after || before->labels() != after->labels() ||
        before->spec_bytes() != after->spec_bytes()) {
      daemon_sets_.EnqueueAllIn("");
    }
  });
  informer.OnChange(kinds::kPersistentVolumeClaim,
                    [this](const ObjectPtr& before, const ObjectPtr& after) {
                      stateful_sets_.EnqueueAllIn((after ? after : before)->ns());
                    });
  informer.OnChange(kinds::kPod, [this, context](const ObjectPtr& before, const ObjectPtr& after) {
    if (!before || (after && !HasEnded(*after))) return;
    // A StatefulSet may be waiting for this name.
    const absl::string_view stem = before->name().substr(0, before->name().rfind('-'));
    if (const ObjectPtr& set = context.cache.Find(kinds::kStatefulSet, before->ns(), stem)) {
      stateful_sets_.Enqueue(set->key());
    }
    // Recreate waits for the last old pod, which its ReplicaSet has long stopped counting.
    const Owner* owner = before->controller();
    const ObjectPtr& set =
        context.cache.Find(kinds::kReplicaSet, before->ns(), owner != nullptr ? owner->name : "");
    if (set && set->controller() != nullptr && ReplicasOf(*set) == 0) {
      deployments_.Enqueue({std::string(set->ns()), std::string(set->controller()->name)});
    }
  });
}

}  // namespace pinnace::controller_manager
