#include "services/controller-manager/workloads/workload_controller.h"

#include <functional>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "libs/views/pod_status.h"
#include "services/controller-manager/shared/edits.h"
#include "services/controller-manager/shared/pod_view.h"

namespace pinnace::controller_manager {

WorkloadController::WorkloadController(ControllerContext context, WorkloadKind kind)
    : context_(context),
      kind_(std::move(kind)),
      events_(context.env, context.writer, kind_.controller_name),
      queue_(kind_.kind.plural, context.env, context.writer,
             [this](const ObjectKey& key) { return Reconcile(key); }) {
  context.informer.OnChange(kind_.kind,
                            std::bind_front(&WorkloadController::OnWorkloadChanged, this));
  for (const Kind* dependent : kind_.dependents) {
    context.informer.OnChange(*dependent,
                              std::bind_front(&WorkloadController::OnDependentChanged, this));
  }
}

void WorkloadController::EnqueueAllIn(absl::string_view ns) {
  const ObjectTable& all = context_.cache.Table(kind_.kind);
  for (auto each = all.LowerBound(ns, "");
       each != all.end() && (ns.empty() || each->first.ns == ns); ++each) {
    queue_.Add(each->first);
  }
}

void WorkloadController::OnWorkloadChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (!after) {
    selectors_.Remove(before->key());
    tracked_.erase(before->uid());
    return;
  }
  queue_.Add(after->key());
  Tracked& tracked = tracked_[after->uid()];
  if (!before) {
    tracked.key = after->key();
    tracked.selector = SelectorOf(*after);
    selectors_.Put(tracked.key, tracked.selector);
  } else if (TemplateOf(*before) != TemplateOf(*after)) {
    tracked.pacer.Forgive();
    tracked.create_refusal.clear();
  }
}

void WorkloadController::OnDependentChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (tracked_.empty()) return;
  Tracked* const old_owner = ControllerOf(before);
  Tracked* const new_owner = ControllerOf(after);
  for (Tracked* owner : {old_owner, new_owner}) {
    if (owner != nullptr) queue_.Add(owner->key);
  }
  const Object& dependent = after ? *after : *before;
  if (Tracked* owner = new_owner != nullptr ? new_owner : old_owner) {
    if (kind_.paces_failures && &dependent.kind() == &kinds::kPod) Pace(*owner, before, after);
  }
  // An orphan may be adopted, and one that goes frees its name.
  if (dependent.controller() != nullptr && (after || old_owner != nullptr)) return;
  for (const ObjectKey& key : selectors_.Selecting(dependent)) queue_.Add(key);
}

void WorkloadController::Pace(Tracked& owner, const ObjectPtr& before, const ObjectPtr& after) {
  if (ControllerOf(after) == &owner && IsPodActive(*after)) {
    const int round = owner.rounds.try_emplace(after->uid(), owner.pacer.round()).first->second;
    if (before && !IsPodReady(*before) && IsPodReady(*after)) owner.pacer.OnPodReady(round);
  } else if (const auto known = owner.rounds.extract((after ? after : before)->uid())) {
    if (IsEarlyFailure(*before, after.get(), context_.Now())) {
      owner.pacer.OnPodFailed(known.mapped(), context_.Now());
    }
  }
}

WorkloadController::Tracked* WorkloadController::ControllerOf(const ObjectPtr& dependent) {
  const Owner* controller = dependent ? dependent->controller() : nullptr;
  const auto found = controller != nullptr ? tracked_.find(controller->uid) : tracked_.end();
  return found != tracked_.end() && found->second.key.ns == dependent->ns() ? &found->second
                                                                            : nullptr;
}

Step WorkloadController::Reconcile(const ObjectKey& key) {
  const ObjectPtr& workload = context_.cache.Find(kind_.kind, key);
  if (!workload) return {};
  Tracked& tracked = tracked_.at(workload->uid());
  if (tracked.check.asking()) return {};
  const bool confirmed = tracked.check.TakeAnswer();
  WorkloadView view{*workload,
                    context_.Now(),
                    context_.cache,
                    context_.index.dependents(),
                    tracked.pacer.Allow(context_.Now()),
                    tracked.create_refusal,
                    tracked.failure_streak ? &*tracked.failure_streak : nullptr};

  Step claiming;
  bool adopts = false;
  const bool claims = !workload->terminating() &&
                      (kind_.claims_dependents == nullptr || kind_.claims_dependents(*workload));
  for (const Kind* kind : claims ? kind_.dependents : std::vector<const Kind*>()) {
    const auto fits = [&](const Object& each) {
      return kind_.may_control == nullptr || kind_.may_control(*workload, each);
    };
    for (const ObjectPtr& orphan :
         context_.index.orphans().Matching(*kind, key.ns, tracked.selector)) {
      if (!fits(*orphan)) continue;
      claiming.writes.push_back(ToAdopt(*orphan, *workload, kind_.finalizer));
      adopts = true;
    }
    // A StatefulSet never releases a revision.
    if (kind == &kinds::kControllerRevision && &kind_.kind == &kinds::kStatefulSet) continue;
    for (const ObjectPtr& own : view.Owned(*kind)) {
      if (!tracked.selector.Matches(own->labels()) || !fits(*own)) {
        claiming.writes.push_back(ToRelease(*own, *workload, kind_.finalizer));
      }
    }
  }
  if (adopts && !confirmed) {
    tracked.check.Ask(context_, *workload, [this, key] { queue_.Add(key); });
    return {};
  }
  if (!claiming.writes.empty()) return claiming;

  WorkloadPlan plan = kind_.plan(view);
  // Nothing can be created in a namespace that is being deleted. The rest of the plan still counts:
  // the namespace waits for its pods, and those of a Job go only once the Job has counted them.
  if (view.InTerminatingNamespace()) {
    std::erase_if(plan.actions, [](const WorkloadPlan::Action& action) {
      return std::holds_alternative<Write::Create>(action.write.action);
    });
  }
  if (plan.pods_created > 0) tracked.pacer.OnCreating(context_.Now());
  tracked.failure_streak = std::move(plan.failure_streak);
  return CarryOut(workload, std::move(plan));
}

Step WorkloadController::CarryOut(const ObjectPtr& workload, WorkloadPlan plan) {
  for (const WorkloadPlan::Event& warning : plan.warnings) {
    events_.Warning(*workload, warning.reason, warning.message);
  }
  Step step{.again_after = plan.again_after};
  std::vector<const Kind*> creating;  // Null for a write that does not.
  for (WorkloadPlan::Action& action : plan.actions) {
    creating.push_back(
        std::holds_alternative<Write::Create>(action.write.action) ? action.write.kind : nullptr);
    step.writes.push_back(std::move(action.write));
  }
  step.on_results = [this, workload, creating = std::move(creating),
                     actions = std::move(plan.actions)](absl::Span<const WriteResult> results) {
    const auto tracked = tracked_.find(workload->uid());
    if (tracked == tracked_.end()) return;
    const absl::Status* refusal = nullptr;
    for (size_t i = 0; i < results.size(); ++i) {
      if (creating[i] != nullptr && IsRefusal(results[i].status)) refusal = &results[i].status;
      if (!results[i].status.ok()) continue;
      if (creating[i] != nullptr) tracked->second.create_refusal.clear();
      if (creating[i] == &kinds::kPod) tracked->second.pacer.OnAccepted();
      for (const auto& [reason, message, warning] : actions[i].events) {
        const std::string text = absl::StrReplaceAll(message, {{"$0", results[i].name}});
        warning ? events_.Warning(*workload, reason, text)
                : events_.Normal(*workload, reason, text);
      }
    }
    if (refusal == nullptr) return;
    tracked->second.pacer.OnRefused(context_.Now());
    tracked->second.create_refusal = std::string(refusal->message());
    events_.Warning(*workload, kind_.failed_create_reason,
                    absl::StrCat("Error creating: ", refusal->message()));
  };
  return step;
}

}  // namespace pinnace::controller_manager
