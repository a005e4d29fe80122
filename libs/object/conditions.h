#pragma once

#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>
#include <google/protobuf/repeated_ptr_field.h>

#include "libs/object/times.h"

// Functions that work on the status.conditions of any kind.
namespace pinnace {

inline constexpr char kTrue[] = "True";
inline constexpr char kFalse[] = "False";
inline constexpr char kUnknown[] = "Unknown";

// The condition type that says whether a pod or a node is ready.
inline constexpr char kReadyCondition[] = "Ready";

// Returns the condition of the given type, or null if there is none.
template <typename Condition>
const Condition* FindCondition(const google::protobuf::RepeatedPtrField<Condition>& conditions,
                               absl::string_view type) {
  for (const Condition& condition : conditions) {
    if (condition.type() == type) return &condition;
  }
  return nullptr;
}

template <typename Condition>
bool IsConditionTrue(const google::protobuf::RepeatedPtrField<Condition>& conditions,
                     absl::string_view type) {
  const Condition* condition = FindCondition(conditions, type);
  return condition != nullptr && condition->status() == kTrue;
}

// What SetCondition() writes to a condition.
struct ConditionState {
  absl::string_view type;
  absl::string_view status;
  absl::string_view reason;
  absl::string_view message;
};

// Adds or updates a condition, and returns it. The condition's lastTransitionTime changes only when
// its status does.
template <typename Condition>
Condition& SetCondition(google::protobuf::RepeatedPtrField<Condition>& conditions,
                        const ConditionState& state, absl::Time now) {
  auto* condition = const_cast<Condition*>(FindCondition(conditions, state.type));
  if (condition == nullptr) {
    condition = conditions.Add();
    condition->set_type(std::string(state.type));
  }
  if (condition->status() != state.status) {
    condition->set_status(std::string(state.status));
    *condition->mutable_last_transition_time() = ToTimestamp(now);
  }
  condition->set_reason(std::string(state.reason));
  condition->set_message(std::string(state.message));
  return *condition;
}

}  // namespace pinnace
