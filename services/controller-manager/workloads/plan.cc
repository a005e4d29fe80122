#include "services/controller-manager/workloads/plan.h"

#include <absl/strings/str_cat.h>

#include "libs/object/selector.h"
#include "services/controller-manager/shared/edits.h"
#include "services/controller-manager/shared/pod_view.h"

namespace pinnace::controller_manager {

std::vector<ObjectPtr> WorkloadView::ControlledBy(const Object& owner, const Kind& kind) const {
  std::vector<ObjectPtr> objects = dependents.Get(owner.uid());
  std::erase_if(objects, [&](const ObjectPtr& object) {
    const Owner* controller = object->controller();
    return &object->kind() != &kind || object->ns() != owner.ns() || controller == nullptr ||
           controller->uid != owner.uid();
  });
  return objects;
}

std::vector<ObjectPtr> WorkloadView::Own(const Kind& kind) const {
  std::vector<ObjectPtr> objects = ControlledBy(self, kind);
  if (!self.terminating()) return objects;
  const Selector selector = SelectorOf(self);
  std::erase_if(objects, [&](const ObjectPtr& each) { return !selector.Matches(each->labels()); });
  return objects;
}

bool WorkloadView::InTerminatingNamespace() const {
  const ObjectPtr& ns = cache(kinds::kNamespace).Find("", self.ns());
  return ns && ns->terminating();
}

bool WorkloadPlan::MayCreate(const WorkloadView& view) {
  if (view.allowance.pods == 0) LookAgainAfter(view.allowance.wait);
  return pods_created < view.allowance.pods;
}

void WorkloadPlan::CreatePod(const v1::Pod& pod) {
  ++pods_created;
  Add(Write::ToCreate(pod), {{"SuccessfulCreate", "Created pod: $0"}});
}

void WorkloadPlan::DeletePod(const Object& pod) {
  Add(Write::ToDelete(pod), {{"SuccessfulDelete", "Deleted pod: $0"}});
}

void WorkloadPlan::SetStatus(const Object& workload, Message& status, std::vector<Notice> notices) {
  Normalize(status);
  if (Encode(status) == workload.status_bytes()) return;
  Add(Write::ToSetStatus(workload, status), std::move(notices));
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
  const absl::Duration left = absl::FromUnixSeconds(view.ready_since) + min_ready - now;
  if (left > absl::ZeroDuration()) plan.LookAgainAfter(left);
  return left <= absl::ZeroDuration();
}

bool IsOlder(const ObjectPtr& a, const ObjectPtr& b) {
  return std::pair(a->created(), a->name()) < std::pair(b->created(), b->name());
}

}  // namespace pinnace::controller_manager
