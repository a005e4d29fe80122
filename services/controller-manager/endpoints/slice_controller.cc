#include "services/controller-manager/endpoints/slice_controller.h"

#include <functional>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"
#include "services/controller-manager/endpoints/pod_endpoint.h"
#include "services/controller-manager/endpoints/slice_plan.h"

namespace pinnace::controller_manager {
namespace {

// A sync of a Service takes time for each of its pods. So the changes to a Service that needs
// several slices are batched for this long per pod, which leaves most of the thread to other
// controllers.
constexpr absl::Duration kBatchDelayPerPod = absl::Microseconds(100);

std::optional<ObjectKey> ServiceOfManagedSlice(const ObjectPtr& slice) {
  if (!slice || slice->labels().Find(kSliceManagerLabel) != kSliceManager) return std::nullopt;
  const auto name = slice->labels().Find(kServiceNameLabel);
  if (!name) return std::nullopt;
  return ObjectKey{std::string(slice->ns()), std::string(*name)};
}

// Returns the Service's selector, which is empty if `service` is null or selects no pods.
Selector PodSelectorOf(const ObjectPtr& service) {
  if (!service) return {};
  const auto spec = Object::Parsed<v1::ServiceSpec>(service->spec_bytes());
  return SelectsPods(spec) ? Selector::FromEqualities(spec.selector()) : Selector();
}

}  // namespace

SliceController::SliceController(ControllerContext context)
    : context_(context),
      events_(context.env, context.writer, "endpoint-slice-controller"),
      queue_("endpointslices", context.env, context.writer,
             std::bind_front(&SliceController::Reconcile, this)),
      selected_pods_(context.cache.Table(kinds::kPod)) {
  Informer& informer = context.informer;
  informer.OnChange(kinds::kService, std::bind_front(&SliceController::OnServiceChanged, this));
  informer.OnChange(kinds::kPod, std::bind_front(&SliceController::OnPodChanged, this));
  informer.OnChange(kinds::kNode, std::bind_front(&SliceController::OnNodeChanged, this));
  informer.OnChange(kinds::kEndpointSlice, std::bind_front(&SliceController::OnSliceChanged, this));
}

void SliceController::OnServiceChanged(const ObjectPtr& before, const ObjectPtr& after) {
  const ObjectKey key = (after ? after : before)->key();
  queue_.Add(key);
  const Selector old_selector = PodSelectorOf(before);
  const Selector selector = PodSelectorOf(after);
  if (old_selector == selector) return;
  if (selector.empty()) {
    selectors_.Remove(key);
    services_.erase(key);
  } else {
    selectors_.Put(key, selector);
    services_[key].selector = selector;
    selected_pods_.Track(key.ns, selector);
  }
  if (!old_selector.empty()) selected_pods_.Untrack(key.ns, old_selector);
}

void SliceController::OnPodChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (services_.empty()) return;
  selected_pods_.OnPodChanged(before, after);
  if (AreAlikeAsEndpoints(before.get(), after.get())) return;
  if (before) EnqueueServicesOf(*before);
  if (after && (!before || before->labels() != after->labels())) EnqueueServicesOf(*after);
}

void SliceController::OnNodeChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (services_.empty()) return;
  if (before && after && before->labels().Find(kZoneLabel) == after->labels().Find(kZoneLabel)) {
    return;
  }
  const Object& node = after ? *after : *before;
  for (const ObjectPtr& pod : context_.index.pods_by_node().Get(node.name())) {
    EnqueueServicesOf(*pod);
  }
}

void SliceController::OnSliceChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (const auto service = ServiceOfManagedSlice(before)) {
    slices_.Remove(service->ToString(), before);
    Enqueue(*service);
  }
  if (const auto service = ServiceOfManagedSlice(after)) {
    slices_.Add(service->ToString(), after);
    Enqueue(*service);
  }
}

void SliceController::EnqueueServicesOf(const Object& pod) {
  for (const ObjectKey& key : selectors_.Selecting(pod)) Enqueue(key);
}

void SliceController::Enqueue(const ObjectKey& key) {
  const auto found = services_.find(key);
  if (found == services_.end() || found->second.pod_count <= kEndpointsPerSlice) {
    queue_.Add(key);
    return;
  }
  TrackedService& service = found->second;
  if (service.batch_timer) return;
  service.batch_timer = context_.env.executor.RunAfter(kBatchDelayPerPod * service.pod_count,
                                                       [this, key] { queue_.Add(key); });
}

Step SliceController::Reconcile(const ObjectKey& key) {
  const ObjectPtr& service = context_.cache.Find(kinds::kService, key);
  if (!service) return {};
  SliceView view{.service = *service,
                 .slices = slices_.Get(key.ToString()),
                 .nodes = context_.cache.Table(kinds::kNode)};
  if (const auto found = services_.find(key); found != services_.end()) {
    TrackedService& tracked = found->second;
    view.pods = selected_pods_.Matching(key.ns, tracked.selector);
    tracked.pod_count = view.pods.size();
    tracked.batch_timer.reset();
  }

  const SlicePlan plan = PlanSlices(view);
  // Creates come first and deletes last, so that an endpoint that moves is never missing.
  Step step;
  for (const v1::EndpointSlice& slice : plan.create) step.writes.push_back(Write::ToCreate(slice));
  for (const v1::EndpointSlice& slice : plan.update) step.writes.push_back(Write::ToUpdate(slice));
  for (const ObjectPtr& slice : plan.remove) {
    if (!slice->terminating()) step.writes.push_back(Write::ToDelete(*slice));
  }
  step.on_results = [this, service](absl::Span<const WriteResult> results) {
    for (const WriteResult& result : results) {
      if (!absl::IsInvalidArgument(result.status)) continue;
      events_.Warning(*service, "FailedToUpdateEndpointSlices",
                      absl::StrCat("Error updating EndpointSlices: ", result.status.message()));
    }
  };
  return step;
}

}  // namespace pinnace::controller_manager
