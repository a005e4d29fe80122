#pragma once

#include <optional>

#include "libs/object/conditions.h"
#include "libs/object/object.h"
#include "libs/object/selector.h"
#include "pinnace/v1/disruption_budget.pb.h"

namespace pinnace {

inline constexpr char kDisruptionAllowed[] = "DisruptionAllowed";
// That condition's reason when the budget's pods cannot be measured.
inline constexpr char kSyncFailed[] = "SyncFailed";

// Nothing if it has none, and so guards no pod.
inline std::optional<Selector> SelectorOfBudget(const Object& budget) {
  const auto spec = Object::Parsed<v1::PodDisruptionBudgetSpec>(budget.spec_bytes());
  absl::StatusOr<Selector> selector = Selector::From(spec.selector());
  return spec.has_selector() && selector.ok() ? std::optional(*std::move(selector)) : std::nullopt;
}

inline bool Guards(const Object& budget, const Object& pod) {
  const std::optional<Selector> selector = SelectorOfBudget(budget);
  return budget.ns() == pod.ns() && selector && selector->Matches(pod.labels());
}

// Sets the number, and the condition that goes with it.
inline void SetDisruptionsAllowed(v1::PodDisruptionBudgetStatus& status, int allowed,
                                  absl::Time now) {
  status.set_disruptions_allowed(allowed);
  const ConditionState state = {kDisruptionAllowed, allowed > 0 ? kTrue : kFalse,
                                allowed > 0 ? "SufficientPods" : "InsufficientPods"};
  SetCondition(*status.mutable_conditions(), state, now)
      .set_observed_generation(status.observed_generation());
}

}  // namespace pinnace
