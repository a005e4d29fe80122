#include "services/controller-manager/budgets/budget_controller.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/views/scale.h"
#include "services/controller-manager/budgets/budget_plan.h"

namespace pinnace::controller_manager {

BudgetController::BudgetController(ControllerContext context)
    : context_(context),
      events_(context.env, context.writer, "controllermanager"),
      queue_("budgets", context.env, context.writer,
             [this](const ObjectKey& key) { return Reconcile(key); }) {
  context.informer.OnChange(kinds::kPodDisruptionBudget,
                            std::bind_front(&BudgetController::OnBudgetChanged, this));
  context.informer.OnChange(kinds::kPod, std::bind_front(&BudgetController::OnPodChanged, this));
  for (const Kind* kind : context.cache.cached_kinds()) {
    if (IsScalable(*kind)) {
      context.informer.OnChange(*kind, std::bind_front(&BudgetController::OnWorkloadChanged, this));
    }
  }
}

void BudgetController::OnBudgetChanged(const ObjectPtr& before, const ObjectPtr& after) {
  const ObjectKey key = (after ? after : before)->key();
  queue_.Add(key);
  if (before && after && before->spec_bytes() == after->spec_bytes()) return;
  selectors_.Remove(key);
  selected_pods_.erase(key);
  if (!after) return;
  ObjectTable& selected = selected_pods_[key];
  const std::optional<Selector> selector = SelectorOfBudget(*after);
  if (!selector) return;
  selectors_.Put(key, *selector);
  for (const ObjectPtr& pod : context_.cache.Table(kinds::kPod).InNamespace(key.ns)) {
    if (selector->Matches(pod->labels())) selected.Put(pod);
  }
}

void BudgetController::OnPodChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (selected_pods_.empty()) return;
  if (before) {
    for (const ObjectKey& key : selectors_.Selecting(*before)) {
      selected_pods_[key].Remove(before->ns(), before->name());
      queue_.Add(key);
    }
  }
  if (!after) return;
  const std::vector<ObjectKey> budgets = selectors_.Selecting(*after);
  for (const ObjectKey& key : budgets) {
    selected_pods_[key].Put(after);
    queue_.Add(key);
  }
  if (budgets.size() > 1 && context_.writer.ready()) {
    events_.Warning(
        *after, "MultiplePodDisruptionBudgets",
        absl::StrCat("The disruption budgets ", budgets[0].name, " and ", budgets[1].name,
                     " both select this pod, so it cannot be evicted"));
  }
}

// A budget may be measured against the replicas of any workload in its namespace.
void BudgetController::OnWorkloadChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (before && after && before->generation() == after->generation() &&
      before->owners() == after->owners()) {
    return;
  }
  const std::string ns((after ? after : before)->ns());
  for (auto entry = selected_pods_.lower_bound({.ns = ns}); entry != selected_pods_.end();
       ++entry) {
    const ObjectKey& budget = entry->first;
    if (budget.ns != ns) break;
    queue_.Add(budget);
  }
}

Step BudgetController::Reconcile(const ObjectKey& key) {
  const ObjectPtr& budget = context_.cache.Find(kinds::kPodDisruptionBudget, key);
  if (!budget) return {};
  const BudgetPlan plan =
      PlanBudget(*budget, selected_pods_.at(key), context_.cache, context_.Now());
  for (const BudgetPlan::Event& event : plan.events) {
    const Object& about = event.pod ? *event.pod : *budget;
    if (event.warning) {
      events_.Warning(about, event.reason, event.message);
    } else {
      events_.Normal(about, event.reason, event.message);
    }
  }
  Step step{.again_after = plan.again_after};
  if (Encode(plan.status) != budget->status_bytes()) {
    step.writes.push_back(Write::ToSetStatus(*budget, plan.status));
  }
  return step;
}

}  // namespace pinnace::controller_manager
