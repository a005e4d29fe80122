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

// A look at a Service takes time for each of its pods. So the changes to one that needs several
// slices are gathered for this long per pod, which leaves most of the thread to other controllers.
constexpr absl::Duration kGatheringPerPod = absl::Microseconds(100);

std::optional<ObjectKey> ServiceOfManagedSlice(const ObjectPtr& slice) {
  if (!slice || slice->labels().Find(kSliceManagerLabel) != kSliceManager) return std::nullopt;
  const auto name = slice->labels().Find(kServiceNameLabel);
  if (!name) return std::nullopt;
  return ObjectKey{std::string(slice->ns()), std::string(*name)};
}

// Empty if it selects no pods.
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
      pods_(context.cache.Table(kinds::kPod)) {
  Informer& informer = context.informer;
  informer.OnChange(kinds::kService, std::bind_front(&SliceController::OnServiceChanged, this));
  informer.OnChange(kinds::kPod, std::bind_front(&SliceController::OnPodChanged, this));
  informer.OnChange(kinds::kNode, std::bind_front(&SliceController::OnNodeChanged, this));
  informer.OnChange(kinds::kEndpointSlice, std::bind_front(&SliceController::OnSliceChanged, this));
}

void SliceController::OnServiceChanged(const ObjectPtr& before, const ObjectPtr& after) {
  const ObjectKey key = (after ? after : before)->key();
  queue_.Add(key);
  const Selector was = PodSelectorOf(before);
  const Selector is = PodSelectorOf(after);
  if (was == is) return;
  if (is.empty()) {
    selectors_.Remove(key);
    services_.erase(key);
  } else {
    selectors_.Put(key, is);
    services_[key].selector = is;
    pods_.Track(key.ns, is);
  }
  if (!was.empty()) pods_.Untrack(key.ns, was);
}

void SliceController::OnPodChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (services_.empty()) return;
  pods_.OnPodChanged(before, after);
  if (AreAlikeAsEndpoints(before.get(), after.get())) return;
  if (before) EnqueueServicesOf(*before);
  if (after && (!before || before->labels() != after->labels())) EnqueueServicesOf(*after);
}

void SliceController::OnNodeChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (services_.empty()) return;
  if (before && after && before->labels().Find(kZoneLabel) == after->labels().Find(kZoneLabel)) {
    return;
  }
  for (const ObjectPtr& pod : context_.index.pods_by_node().Get((after ? after : before)->name())) {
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
  if (found == services_.end() || found->second.pods <= kEndpointsPerSlice) return queue_.Add(key);
  Tracked& service = found->second;
  if (service.gathering) return;
  service.gathering = context_.env.executor.RunAfter(kGatheringPerPod * service.pods,
                                                     [this, key] { queue_.Add(key); });
}

Step SliceController::Reconcile(const ObjectKey& key) {
  const ObjectPtr& service = context_.cache.Find(kinds::kService, key);
  if (!service) return {};
  SliceView view{.service = *service,
                 .slices = slices_.Get(key.ToString()),
                 .nodes = context_.cache.Table(kinds::kNode)};
  if (const auto found = services_.find(key); found != services_.end()) {
    Tracked& tracked = found->second;
    view.pods = pods_.Matching(key.ns, tracked.selector);
    tracked.pods = view.pods.size();
    tracked.gathering.reset();
  }

  // In this order, so that an endpoint which moves is never missing.
  const SlicePlan plan = PlanSlices(view);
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
