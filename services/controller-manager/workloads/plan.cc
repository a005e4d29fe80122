#include "services/controller-manager/workloads/plan.h"

#include <utility>

#include "libs/object/selector.h"
#include "services/controller-manager/shared/edits.h"
#include "services/controller-manager/shared/pod_view.h"

namespace pinnace::controller_manager {

std::vector<ObjectPtr> WorkloadView::Controlled(const Kind& kind) const {
  const auto is_controlled = [&](const Object& object) {
    const Owner* controller = object.controller();
    return controller != nullptr && controller->uid == workload.uid() &&
           object.ns() == workload.ns();
  };
  std::vector<ObjectPtr> objects = dependents.Get(workload.uid());
  std::erase_if(objects, [&](const ObjectPtr& object) {
    return &object->kind() != &kind || !is_controlled(*object);
  });
  return objects;
}

std::vector<ObjectPtr> WorkloadView::Owned(const Kind& kind) const {
  std::vector<ObjectPtr> objects = Controlled(kind);
  if (!workload.terminating()) return objects;
  const Selector selector = SelectorOf(workload);
  std::erase_if(objects,
                [&](const ObjectPtr& object) { return !selector.Matches(object->labels()); });
  return objects;
}

bool WorkloadPlan::MayCreate(const WorkloadView& view) {
  if (view.allowance.pods == 0) RequeueAfter(view.allowance.wait);
  return pods_created < view.allowance.pods;
}

void WorkloadPlan::CreatePod(const v1::Pod& pod) {
  ++pods_created;
  Add(Write::ToCreate(pod), {{"SuccessfulCreate", "Created pod: $0"}});
}

void WorkloadPlan::DeletePod(const Object& pod) {
  Add(Write::ToDelete(pod), {{"SuccessfulDelete", "Deleted pod: $0"}});
}

void WorkloadPlan::SetStatus(const Object& workload, Message& status, std::vector<Event> events) {
  Normalize(status);
  if (Encode(status) == workload.status_bytes()) return;
  Add(Write::ToSetStatus(workload, status), std::move(events));
}

v1::Pod PodFrom(const v1::PodTemplateSpec& pod_template, const Object& workload) {
  v1::Pod pod;
  *pod.mutable_metadata() = MetadataOfNewPod(pod_template.metadata(), workload);
  *pod.mutable_spec() = pod_template.spec();
  return pod;
}

bool IsAvailable(const ObjectPtr& pod, absl::Duration min_ready, absl::Time now,
                 WorkloadPlan& plan) {
  const PodView view = PodView::Of(pod);
  if (!view.ready || min_ready == absl::ZeroDuration()) return view.ready;
  if (view.ready_since == 0) return false;
  const absl::Duration wait = absl::FromUnixSeconds(view.ready_since) + min_ready - now;
  if (wait <= absl::ZeroDuration()) return true;
  plan.RequeueAfter(wait);
  return false;
}

bool IsOlder(const ObjectPtr& a, const ObjectPtr& b) {
  return std::pair(a->created(), a->name()) < std::pair(b->created(), b->name());
}

}  // namespace pinnace::controller_manager
