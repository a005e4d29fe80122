#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "libs/object/object_table.h"
#include "pinnace/v1/pod.pb.h"

// What a cluster's own settings add to a pod. These run after SetDefaults, and before
// PrepareForCreate or PrepareForUpdate.
//
//   AddDefaultTolerations(*pod.mutable_spec(), 300);
//   absl::Status admitted = ResolvePriority(pod, FindPriorityClass(classes, class_name));
namespace pinnace {

// Lets the pod stay for `seconds` on a node that is not ready or unreachable, unless it has its
// own toleration for that taint. For updates too, which may not drop a toleration.
void AddDefaultTolerations(v1::PodSpec& spec, int64_t seconds);

inline constexpr char kPreemptLowerPriority[] = "PreemptLowerPriority";

// What a pod takes from its class.
struct PriorityGrant {
  std::string class_name;
  int32_t priority = 0;
  bool preempts = true;
};

inline constexpr const char* kBuiltInPriorityClasses[] = {"system-cluster-critical",
                                                          "system-node-critical"};
std::optional<PriorityGrant> FindBuiltInPriorityClass(absl::string_view name);

// Finds a class among these and the built-in ones. The empty name asks for the default class.
std::optional<PriorityGrant> FindPriorityClass(const ObjectTable& classes, absl::string_view name);

// Sets a new pod's priority and preemptionPolicy from what was `found` for its class; with no
// class, the priority is 0. Forbidden if the class does not exist, or if the pod states other
// values.
absl::Status ResolvePriority(v1::Pod& pod, const std::optional<PriorityGrant>& found);

// Whether that is why a pod was refused, and this the class.
bool LacksPriorityClass(const absl::Status& refusal, absl::string_view name);

// For an update: restores the priority and preemptionPolicy if they were left out.
void KeepPriority(v1::PodSpec& spec, const v1::PodSpec& old);

}  // namespace pinnace
