#include "libs/views/node.h"

#include <absl/algorithm/container.h>

#include "libs/object/conditions.h"
#include "libs/object/well_known.h"
#include "libs/object/wire.h"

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
  const auto marks_unready = [](const v1::Taint& taint) {
    return taint.key() == kNotReadyTaint || taint.key() == kUnreachableTaint;
  };
  const auto spec = Object::Parsed<v1::NodeSpec>(node.spec_bytes());
  return IsNodeReady(node) && absl::c_none_of(spec.taints(), marks_unready);
}

absl::string_view PodCidrOf(const Object& node) {
  return wire::Bytes(node.spec_bytes(), {v1::NodeSpec::kPodCidrFieldNumber});
}

absl::string_view KubeletVersionOf(const Object& node) {
  return wire::Bytes(node.status_bytes(), {v1::NodeStatus::kNodeInfoFieldNumber,
                                           v1::NodeSystemInfo::kKubeletVersionFieldNumber});
}

int KubeletPortOf(const Object& node) {
  constexpr int kPath[] = {v1::NodeStatus::kDaemonEndpointsFieldNumber,
                           v1::NodeDaemonEndpoints::kKubeletEndpointFieldNumber,
                           v1::DaemonEndpoint::kPortFieldNumber};
  return static_cast<int>(wire::Find(node.status_bytes(), kPath).varint);
}

std::string OnlyAllocatableOf(const Object& node) {
  return wire::Only(node.status_bytes(), v1::NodeStatus::kAllocatableFieldNumber);
}

std::string OnlyImagesOf(const Object& node) {
  return wire::Only(node.status_bytes(), v1::NodeStatus::kImagesFieldNumber);
}

ObjectPtr WithoutImagesAndNodeInfo(const Object& node) {
  const std::string status =
      wire::Without(node.status_bytes(),
                    {v1::NodeStatus::kImagesFieldNumber, v1::NodeStatus::kNodeInfoFieldNumber});
  return Object::FromBytes(kinds::kNode, wire::Set(node.bytes(), {kStatusField}, status));
}

}  // namespace pinnace
