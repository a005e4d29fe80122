#include "services/controller-manager/jobs/finalizer_sweeper.h"

#include <functional>

#include "services/controller-manager/jobs/job_pods.h"
#include "services/controller-manager/shared/edits.h"

namespace pinnace::controller_manager {
namespace {

bool HasStoppedCounting(const Object& job) { return job.terminating() || HasJobFinished(job); }

}  // namespace

JobFinalizerSweeper::JobFinalizerSweeper(ControllerContext context)
    : context_(context),
      queue_("job-finalizers", context.env, context.writer,
             std::bind_front(&JobFinalizerSweeper::Reconcile, this)) {
  context.informer.OnChange(kinds::kPod, [this](const ObjectPtr&, const ObjectPtr& after) {
    if (after && after->HasFinalizer(kJobTrackingFinalizer)) queue_.Add(after->key());
  });
  context.informer.OnChange(kinds::kJob, std::bind_front(&JobFinalizerSweeper::OnJobChanged, this));
}

void JobFinalizerSweeper::OnJobChanged(const ObjectPtr& before, const ObjectPtr& after) {
  const bool stopped_counting = before && (!after || HasStoppedCounting(*after));
  if (!stopped_counting) return;
  for (const ObjectPtr& pod : context_.index.dependents().Get(before->uid())) {
    queue_.Add(pod->key());
  }
}

Step JobFinalizerSweeper::Reconcile(const ObjectKey& key) {
  const ObjectPtr& pod = context_.cache.Find(kinds::kPod, key);
  if (!pod || !pod->HasFinalizer(kJobTrackingFinalizer) || IsStillCounted(*pod)) return {};
  // The write conflicts if a Job has adopted the pod meanwhile.
  return {.writes = {ToDropFinalizer(*pod, kJobTrackingFinalizer)}};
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
