#include "services/controller-manager/cleanup/namespace_controller.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "libs/object/well_known.h"
#include "services/controller-manager/cleanup/namespace_plan.h"
#include "services/controller-manager/shared/cached_kinds.h"

namespace pinnace::controller_manager {
namespace {

constexpr absl::Duration kClearRetry = absl::Seconds(1);

}  // namespace

NamespaceController::NamespaceController(ControllerContext context, EventSweeper& event_sweeper)
    : context_(context),
      event_sweeper_(event_sweeper),
      queue_("namespaces", context.env, context.writer,
             std::bind_front(&NamespaceController::Reconcile, this)) {
  Informer& informer = context.informer;
  informer.OnChange(kinds::kNamespace, [this](const ObjectPtr& before, const ObjectPtr& after) {
    if (!after) clearing_.erase(before->uid());
    if (after && after->terminating()) queue_.Add(after->key());
  });
  OnChangeOfAnyKind(informer, std::bind_front(&NamespaceController::OnContentChanged, this));
  context.known_kinds.OnChange(std::bind_front(&NamespaceController::OnKindChanged, this));
}

void NamespaceController::OnContentChanged(const ObjectPtr& before, const ObjectPtr& after) {
  const bool gone_or_going = before && (!after || after->terminating());
  if (gone_or_going) EnqueueIfTerminating(before->ns());
}

void NamespaceController::OnKindChanged(const Kind& kind) {
  for (const auto& [key, object] : context_.cache.Table(kind)) EnqueueIfTerminating(key.ns);
}

void NamespaceController::EnqueueIfTerminating(absl::string_view ns) {
  if (context_.cache.IsNamespaceTerminating(ns)) queue_.Add({.name = std::string(ns)});
}

Step NamespaceController::Reconcile(const ObjectKey& key) {
  const ObjectPtr& object = context_.cache.Find(kinds::kNamespace, key);
  if (!object || !object->terminating()) return {};
  auto finalized = object->As<v1::Namespace>();
  auto& finalizers = *finalized.mutable_spec()->mutable_finalizers();
  if (finalizers.empty()) return {};

  std::vector<const ObjectTable*> contents;
  for (const Kind* kind : context_.known_kinds.List()) {
    if (kind->namespaced && IsCached(*kind)) contents.push_back(&context_.cache.Table(*kind));
  }
  const NamespacePlan plan = PlanNamespaceDeletion(*object, contents, context_.Now());

  Step step;
  for (const ObjectPtr& content : plan.remove) {
    step.writes.push_back(Write::ToDelete(*content, {.propagation = Propagation::kBackground}));
  }
  if (plan.status) step.writes.push_back(Write::ToSetStatus(*object, *plan.status));
  if (!plan.empty) return step;

  const auto [clearing, added] = clearing_.try_emplace(object->uid());
  if (added) ClearEvents(object);
  if (!clearing->second.done) return {};
  const auto removed = std::remove(finalizers.begin(), finalizers.end(), kNamespaceFinalizer);
  if (removed == finalizers.end()) return {};
  finalizers.erase(removed, finalizers.end());
  return {.writes = {Write::ToUpdate(finalized, Subresource::kFinalize)}};
}

void NamespaceController::ClearEvents(const ObjectPtr& ns) {
  event_sweeper_.Clear(std::string(ns->name()), [this, ns](bool cleared) {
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
