#include "services/controller-manager/budgets/budget_controller.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/object/kind_set.h"
#include "libs/views/scale.h"
#include "services/controller-manager/budgets/budget_plan.h"

namespace pinnace::controller_manager {
namespace {

// The group of a custom kind has a dot, and that of no built-in workload does.
bool HasCustomController(const Object& pod) {
  const Owner* owner = pod.controller();
  return owner != nullptr && absl::StrContains(GroupOf(owner->api_version), '.');
}

}  // namespace

BudgetController::BudgetController(ControllerContext context)
    : context_(context),
      events_(context.env, context.writer, "controllermanager"),
      queue_("budgets", context.env, context.writer,
             [this](const ObjectKey& key) { return Reconcile(key); }) {
  context.informer.OnChange(kinds::kPodDisruptionBudget,
                            std::bind_front(&BudgetController::OnBudgetChanged, this));
  context.informer.OnChange(kinds::kPod, std::bind_front(&BudgetController::OnPodChanged, this));
  for (const Kind* kind : BuiltInKinds()) {
    if (IsScalable(*kind)) {
      context.informer.OnChange(*kind, std::bind_front(&BudgetController::OnWorkloadChanged, this));
    }
  }
  context.informer.OnChangeOfOtherKinds(
      std::bind_front(&BudgetController::OnCustomObjectChanged, this));
  context.known_kinds.OnChange([this](const Kind& /*kind*/) {
    for (const ObjectKey& budget : with_custom_controllers_) queue_.Add(budget);
  });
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

void BudgetController::OnCustomObjectChanged(const ObjectPtr& before, const ObjectPtr& after) {
  const Object& object = after ? *after : *before;
  if (context_.index.dependents().Count(object.uid()) > 0) OnWorkloadChanged(before, after);
}

Step BudgetController::Reconcile(const ObjectKey& key) {
  with_custom_controllers_.erase(key);
  const ObjectPtr& budget = context_.cache.Find(kinds::kPodDisruptionBudget, key);
  if (!budget) return {};
  const ObjectTable& pods = selected_pods_.at(key);
  if (absl::c_any_of(pods, [](const auto& entry) { return HasCustomController(*entry.second); })) {
    with_custom_controllers_.insert(key);
  }
  const BudgetPlan plan = PlanBudget(*budget, pods, context_.cache, context_.Now());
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
