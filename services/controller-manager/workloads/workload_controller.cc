#include "services/controller-manager/workloads/workload_controller.h"

#include <functional>
#include <utility>
#include <variant>

#include <absl/strings/str_replace.h>

#include "libs/views/pod_status.h"
#include "services/controller-manager/shared/edits.h"
#include "services/controller-manager/shared/refusal.h"

namespace pinnace::controller_manager {
namespace {

bool IsCreate(const WorkloadPlan::Action& action) {
  return std::holds_alternative<Write::Create>(action.write.action);
}

}  // namespace

WorkloadController::WorkloadController(ControllerContext context, WorkloadKind kind)
    : context_(context),
      kind_(std::move(kind)),
      workloads_(context, kind_.kind, kind_.controller_name,
                 std::bind_front(&WorkloadController::Sync, this)) {
  context.informer.OnChange(kind_.kind,
                            std::bind_front(&WorkloadController::OnWorkloadChanged, this));
  for (const Kind* dependent : kind_.dependents) {
    context.informer.OnChange(*dependent,
                              std::bind_front(&WorkloadController::OnDependentChanged, this));
  }
}

void WorkloadController::EnqueueAllIn(absl::string_view ns) {
  const ObjectTable& table = context_.cache.Table(kind_.kind);
  for (auto entry = table.LowerBound(ns, /*name=*/""); entry != table.end(); ++entry) {
    const ObjectKey& key = entry->first;
    if (!ns.empty() && key.ns != ns) break;
    workloads_.Enqueue(key);
  }
}

void WorkloadController::OnWorkloadChanged(const ObjectPtr& before, const ObjectPtr& after) {
  const auto [tracked, template_changed] = workloads_.OnOwnerChanged(before, after);
  // The selector of a workload cannot change.
  if (!before) workloads_.SetSelector(*tracked, SelectorOf(*after));
  if (template_changed) tracked->refusal.reset();
}

void WorkloadController::OnDependentChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (workloads_.empty()) return;
  TrackedWorkload* const old_owner = workloads_.ControllerOf(before);
  TrackedWorkload* const new_owner = workloads_.ControllerOf(after);
  if (old_owner != nullptr) workloads_.Enqueue(old_owner->key);
  if (new_owner != nullptr) workloads_.Enqueue(new_owner->key);

  const Object& dependent = after ? *after : *before;
  TrackedWorkload* const owner = new_owner != nullptr ? new_owner : old_owner;
  if (owner != nullptr && kind_.paces_failures && &dependent.kind() == &kinds::kPod) {
    UpdatePacer(*owner, before, after);
  }

  // A workload that selects the object may adopt it if it is an orphan. If the object was another's
  // and is gone, the workload may have been waiting for its name.
  const bool is_orphan = dependent.controller() == nullptr;
  const bool frees_name = !after && old_owner == nullptr;
  if (is_orphan || frees_name) {
    for (const ObjectKey& key : workloads_.Selecting(dependent)) workloads_.Enqueue(key);
  }
}

void WorkloadController::UpdatePacer(TrackedWorkload& owner, const ObjectPtr& before,
                                     const ObjectPtr& after) {
  if (workloads_.ControllerOf(after) == &owner && IsPodActive(*after)) {
    const auto entry = owner.pod_rounds.try_emplace(after->uid(), owner.pacer.round()).first;
    const bool became_ready = before && !IsPodReady(*before) && IsPodReady(*after);
    if (became_ready) owner.pacer.OnPodReady(/*round=*/entry->second);
    return;
  }
  const Object& pod = after ? *after : *before;
  const auto entry = owner.pod_rounds.extract(pod.uid());
  if (!entry.empty() && IsEarlyFailure(*before, after.get(), context_.Now())) {
    owner.pacer.OnPodFailed(/*round=*/entry.mapped(), context_.Now());
  }
}

Step WorkloadController::Sync(TrackedWorkload& tracked) {
  const WorkloadView view = ViewOf(tracked);
  Claims claims = ClaimDependents(tracked, view);
  if (claims.adopts && !tracked.check.confirmed()) {
    workloads_.CheckBeforeAdopting(tracked);
    return {};
  }
  if (!claims.writes.empty()) return {.writes = std::move(claims.writes)};

  WorkloadPlan plan = kind_.plan(view);
  // Nothing can be created in a namespace that is being deleted. The plan's other writes are still
  // needed: the namespace waits for its pods, and a Job's pods go only once the Job has counted
  // them.
  if (view.InTerminatingNamespace()) std::erase_if(plan.actions, IsCreate);
  if (plan.pods_created > 0) tracked.pacer.OnCreating(context_.Now());
  tracked.failure_streak = std::move(plan.failure_streak);
  return CarryOut(tracked.object, std::move(plan));
}

WorkloadView WorkloadController::ViewOf(const TrackedWorkload& tracked) const {
  WorkloadView view{.workload = *tracked.object,
                    .now = context_.Now(),
                    .cache = context_.cache,
                    .dependents = context_.index.dependents(),
                    .allowance = tracked.pacer.Allow(context_.Now())};
  if (tracked.refusal) view.create_refusal = tracked.refusal->message;
  if (tracked.failure_streak) view.failure_streak = &*tracked.failure_streak;
  return view;
}

WorkloadController::Claims WorkloadController::ClaimDependents(const TrackedWorkload& tracked,
                                                               const WorkloadView& view) const {
  const Object& workload = *tracked.object;
  if (workload.terminating()) return {};
  if (kind_.claims_dependents != nullptr && !kind_.claims_dependents(workload)) return {};
  const auto may_control = [&](const Object& dependent) {
    return kind_.may_control == nullptr || kind_.may_control(workload, dependent);
  };

  Claims claims;
  for (const Kind* kind : kind_.dependents) {
    for (const ObjectPtr& orphan : workloads_.OrphansSelectedBy(tracked, *kind)) {
      if (!may_control(*orphan)) continue;
      claims.writes.push_back(ToAdopt(*orphan, workload, kind_.finalizer));
      claims.adopts = true;
    }
    if (kind == &kinds::kControllerRevision && !kind_.releases_revisions) continue;
    for (const ObjectPtr& owned : view.Owned(*kind)) {
      if (tracked.selector.Matches(owned->labels()) && may_control(*owned)) continue;
      claims.writes.push_back(ToRelease(*owned, workload, kind_.finalizer));
    }
  }
  return claims;
}

Step WorkloadController::CarryOut(const ObjectPtr& workload, WorkloadPlan plan) {
  for (const WorkloadPlan::Event& warning : plan.warnings) {
    workloads_.events().Warning(*workload, warning.reason, warning.message);
  }
  Step step{.again_after = plan.again_after};
  std::vector<SentAction> sent;
  for (WorkloadPlan::Action& action : plan.actions) {
    sent.push_back({.created_kind = IsCreate(action) ? action.write.kind : nullptr,
                    .events = std::move(action.events)});
    step.writes.push_back(std::move(action.write));
  }
  step.on_results = [this, workload,
                     sent = std::move(sent)](absl::Span<const WriteResult> results) {
    OnResults(*workload, sent, results);
  };
  return step;
}

void WorkloadController::OnResults(const Object& workload, const std::vector<SentAction>& actions,
                                   absl::Span<const WriteResult> results) {
  TrackedWorkload* tracked = workloads_.FindByUid(workload.uid());
  if (tracked == nullptr) return;
  const absl::Status* last_refusal = nullptr;
  for (size_t i = 0; i < results.size(); ++i) {
    const SentAction& action = actions[i];
    const WriteResult& result = results[i];
    if (result.status.ok()) {
      if (action.created_kind != nullptr) tracked->OnCreated(*action.created_kind);
      for (const WorkloadPlan::Event& event : action.events) {
        RecordEvent(workload, event, result.name);
      }
    } else if (action.created_kind != nullptr && IsRefusal(result.status)) {
      last_refusal = &result.status;
    }
  }
  if (last_refusal != nullptr) {
    workloads_.OnCreateRefused(*tracked, workload, kind_.failed_create_reason, *last_refusal);
  }
}

void WorkloadController::RecordEvent(const Object& workload, const WorkloadPlan::Event& event,
                                     absl::string_view written_name) {
  const std::string message = absl::StrReplaceAll(event.message, {{"$0", written_name}});
  if (event.warning) {
    workloads_.events().Warning(workload, event.reason, message);
  } else {
    workloads_.events().Normal(workload, event.reason, message);
  }
}

}  // namespace pinnace::controller_manager
