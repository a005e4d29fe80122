#include "libs/api/node_readiness.h"

#include <algorithm>

#include "libs/api/conditions.h"
#include "libs/api/well_known.h"
#include "libs/api/wire.h"

namespace pinnace {

std::optional<v1::NodeCondition> ReadyConditionOf(const Object& node) {
  wire::Reader reader(node.status_bytes());
  for (wire::Field field; reader.Next(field);) {
    if (field.number == v1::NodeStatus::kConditionsFieldNumber &&
        wire::Bytes(field.bytes, {v1::NodeCondition::kTypeFieldNumber}) == kReadyCondition) {
      return Object::Parsed<v1::NodeCondition>(field.bytes);
    }
  }
  return std::nullopt;
}

bool IsNodeReady(const Object& node) {
  const std::optional<v1::NodeCondition> ready = ReadyConditionOf(node);
  return ready && ready->status() == kTrue;
}

bool TakesPods(const Object& node) {
  const auto is_trouble = [](const v1::Taint& taint) {
    return taint.key() == kNotReadyTaint || taint.key() == kUnreachableTaint;
  };
  const auto spec = Object::Parsed<v1::NodeSpec>(node.spec_bytes());
  return IsNodeReady(node) && std::ranges::none_of(spec.taints(), is_trouble);
}

}  // namespace pinnace
