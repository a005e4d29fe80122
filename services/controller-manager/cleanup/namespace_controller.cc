#include "services/controller-manager/cleanup/namespace_controller.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "libs/object/well_known.h"
#include "services/controller-manager/cleanup/namespace_plan.h"

namespace pinnace::controller_manager {
namespace {

constexpr absl::Duration kClearRetry = absl::Seconds(1);

}  // namespace

NamespaceController::NamespaceController(ControllerContext context, EventSweeper& events)
    : context_(context),
      events_(events),
      queue_("namespaces", context.env, context.writer,
             std::bind_front(&NamespaceController::Reconcile, this)) {
  Informer& informer = context.informer;
  informer.OnChange(kinds::kNamespace, [this](const ObjectPtr& before, const ObjectPtr& after) {
    if (!after) clearing_.erase(before->uid());
    if (after && after->terminating()) queue_.Add(after->key());
  });
  for (const Kind* kind : context_.cache.cached_kinds()) {
    if (!kind->namespaced) continue;
    informer.OnChange(*kind, [this](const ObjectPtr& before, const ObjectPtr& after) {
      if (!before || (after && !after->terminating())) return;
      const absl::string_view ns = before->ns();
      if (context_.cache.IsNamespaceTerminating(ns)) queue_.Add({.name = std::string(ns)});
    });
  }
}

Step NamespaceController::Reconcile(const ObjectKey& key) {
  const ObjectPtr& object = context_.cache.Find(kinds::kNamespace, key);
  if (!object || !object->terminating()) return {};
  auto finalized = object->As<v1::Namespace>();
  auto& finalizers = *finalized.mutable_spec()->mutable_finalizers();
  if (finalizers.empty()) return {};

  std::vector<const ObjectTable*> contents;
  for (const Kind* kind : context_.cache.cached_kinds()) {
    if (kind->namespaced) contents.push_back(&context_.cache.Table(*kind));
  }
  const NamespacePlan plan = PlanNamespaceDeletion(*object, contents, context_.Now());

  Step step;
  for (const ObjectPtr& each : plan.remove) {
    step.writes.push_back(Write::ToDelete(*each, {.propagation = Propagation::kBackground}));
  }
  if (plan.status) step.writes.push_back(Write::ToSetStatus(*object, *plan.status));
  if (!plan.empty) return step;

  const auto [clearing, added] = clearing_.try_emplace(object->uid());
  if (added) ClearEvents(object);
  if (!clearing->second.done) return {};
  const auto ours = std::remove(finalizers.begin(), finalizers.end(), kNamespaceFinalizer);
  if (ours == finalizers.end()) return {};
  finalizers.erase(ours, finalizers.end());
  return {.writes = {Write::ToUpdate(finalized, Subresource::kFinalize)}};
}

void NamespaceController::ClearEvents(const ObjectPtr& ns) {
  events_.Clear(std::string(ns->name()), [this, ns](bool cleared) {
    const auto clearing = clearing_.find(ns->uid());
    if (clearing == clearing_.end()) return;
    if (cleared) {
      clearing->second.done = true;
      queue_.Add(ns->key());
    } else {
      clearing->second.retry =
          context_.env.executor.RunAfter(kClearRetry, [this, ns] { ClearEvents(ns); });
    }
  });
}

}  // namespace pinnace::controller_manager
