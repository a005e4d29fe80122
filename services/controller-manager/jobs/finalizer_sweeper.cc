#include "services/controller-manager/jobs/finalizer_sweeper.h"

#include "services/controller-manager/jobs/job_pods.h"
#include "services/controller-manager/shared/edits.h"

namespace pinnace::controller_manager {
namespace {

bool HasStoppedCounting(const Object& job) {
  return job.terminating() || FinishOf(Object::Parsed<v1::JobStatus>(job.status_bytes()));
}

}  // namespace

JobFinalizerSweeper::JobFinalizerSweeper(ControllerContext context)
    : context_(context),
      queue_("job-finalizers", context.env, context.writer, [this](const ObjectKey& key) -> Step {
        const ObjectPtr& pod = context_.cache.Find(kinds::kPod, key);
        if (!pod || !pod->HasFinalizer(kJobTrackingFinalizer) || IsStillCounted(*pod)) return {};
        // This conflicts if a Job has adopted the pod meanwhile.
        return {.writes = {ToDropFinalizer(*pod, kJobTrackingFinalizer)}};
      }) {
  context.informer.OnChange(kinds::kPod, [this](const ObjectPtr&, const ObjectPtr& after) {
    if (after && after->HasFinalizer(kJobTrackingFinalizer)) queue_.Add(after->key());
  });
  context.informer.OnChange(kinds::kJob, [this](const ObjectPtr& before, const ObjectPtr& after) {
    if (!before || (after && !HasStoppedCounting(*after))) return;
    for (const ObjectPtr& pod : context_.index.dependents().Get(before->uid())) {
      queue_.Add(pod->key());
    }
  });
}

bool JobFinalizerSweeper::IsStillCounted(const Object& pod) const {
  const Owner* owner = pod.controller();
  if (owner == nullptr) return false;
  const Kind* kind = context_.cache.known_kinds().FindByName(owner->api_version, owner->kind);
  if (kind != &kinds::kJob) return true;
  const ObjectPtr& job = context_.cache.Find(kinds::kJob, pod.ns(), owner->name);
  if (!job || job->uid() != owner->uid) return false;
  return IsManagedElsewhere(*job) || !HasStoppedCounting(*job);
}

}  // namespace pinnace::controller_manager
