#pragma once

#include <optional>
#include <utility>

#include "libs/object/conditions.h"
#include "libs/object/object.h"
#include "libs/object/selector.h"
#include "pinnace/v1/disruption_budget.pb.h"

// Questions about a PodDisruptionBudget, shared by its controller and the api-server's evictions.
namespace pinnace {

// The type of the condition that says whether a budget allows an eviction now.
inline constexpr char kDisruptionAllowed[] = "DisruptionAllowed";
// The reason of the DisruptionAllowed condition when the budget's pods cannot be counted.
inline constexpr char kSyncFailed[] = "SyncFailed";

// Returns a budget's selector. Returns nothing if the budget has none, and so covers no pod.
inline std::optional<Selector> SelectorOfBudget(const Object& budget) {
  const auto spec = Object::Parsed<v1::PodDisruptionBudgetSpec>(budget.spec_bytes());
  absl::StatusOr<Selector> selector = Selector::From(spec.selector());
  if (!spec.has_selector() || !selector.ok()) return std::nullopt;
  return *std::move(selector);
}

// Whether `budget` covers `pod`: they share a namespace, and the budget's selector matches.
inline bool BudgetCoversPod(const Object& budget, const Object& pod) {
  const std::optional<Selector> selector = SelectorOfBudget(budget);
  return budget.ns() == pod.ns() && selector && selector->Matches(pod.labels());
}

// Sets status.disruptionsAllowed, and the DisruptionAllowed condition that goes with it.
inline void SetDisruptionsAllowed(v1::PodDisruptionBudgetStatus& status, int allowed,
                                  absl::Time now) {
  status.set_disruptions_allowed(allowed);
  const ConditionState state = {kDisruptionAllowed, allowed > 0 ? kTrue : kFalse,
                                allowed > 0 ? "SufficientPods" : "InsufficientPods"};
  SetCondition(*status.mutable_conditions(), state, now)
      .set_observed_generation(status.observed_generation());
}

}  // namespace pinnace
