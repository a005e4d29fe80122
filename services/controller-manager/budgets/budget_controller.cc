#include "services/controller-manager/budgets/budget_controller.h"

#include <functional>

#include "services/controller-manager/budgets/budget_plan.h"

namespace pinnace {

BudgetController::BudgetController(ControllerContext context)
    : context_(context),
      queue_("budgets", context.env, context.writer,
             [this](const ObjectKey& key) { return Reconcile(key); }) {
  context.informer.OnChange(kinds::kPodDisruptionBudget,
                            std::bind_front(&BudgetController::OnBudgetChanged, this));
  context.informer.OnChange(kinds::kPod, std::bind_front(&BudgetController::OnPodChanged, this));
  for (const Kind* kind : AllKinds()) {
    if (kind->has_scale)
      context.informer.OnChange(*kind, std::bind_front(&BudgetController::OnOwnerChanged, this));
  }
}

void BudgetController::OnBudgetChanged(const ObjectPtr& before, const ObjectPtr& after) {
  const ObjectKey key = (after ? after : before)->key();
  queue_.Add(key);
  if (before && after && before->spec_bytes() == after->spec_bytes()) return;
  selectors_.Remove(key);
  pods_.erase(key);
  if (!after) return;
  ObjectTable& selected = pods_[key];
  const std::optional<Selector> selector = SelectorOfBudget(*after);
  if (!selector) return;
  selectors_.Put(key, *selector);
  for (const ObjectPtr& pod : context_.informer.cache(kinds::kPod).InNamespace(key.ns)) {
    if (selector->Matches(pod->labels())) selected.Put(pod);
  }
}

void BudgetController::OnPodChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (pods_.empty()) return;
  for (const ObjectKey& key : before ? selectors_.Selecting(*before) : std::vector<ObjectKey>()) {
    pods_[key].Remove(before->ns(), before->name());
    queue_.Add(key);
  }
  for (const ObjectKey& key : after ? selectors_.Selecting(*after) : std::vector<ObjectKey>()) {
    pods_[key].Put(after);
    queue_.Add(key);
  }
}

void BudgetController::OnOwnerChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (before && after && before->generation() == after->generation() &&
      before->owners() == after->owners())
    return;
  const ObjectKey first{.ns = std::string((after ? after : before)->ns())};
  for (auto each = pods_.lower_bound(first); each != pods_.end() && each->first.ns == first.ns;
       ++each) {
    queue_.Add(each->first);
  }
}

Step BudgetController::Reconcile(const ObjectKey& key) {
  const ObjectPtr& budget = context_.Find(kinds::kPodDisruptionBudget, key);
  if (!budget) return {};
  const auto cache = [this](const Kind& kind) -> const ObjectTable& {
    return context_.informer.cache(kind);
  };
  const v1::PodDisruptionBudgetStatus status =
      StatusOfBudget(*budget, pods_.at(key), cache, context_.Now());
  if (Encode(status) == budget->status_bytes()) return {};
  return {.writes = {Write::ToSetStatus(*budget, status)}};
}

}  // namespace pinnace
