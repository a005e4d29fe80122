#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "pinnace/v1/pod.pb.h"

// What a cluster's own settings add to a pod. These run after SetDefaults, and before
// PrepareForCreate or PrepareForUpdate.
//
//   AddDefaultTolerations(*pod.mutable_spec(), 300);
//   absl::Status admitted = ResolvePriority(pod, FindBuiltInPriorityClass);
namespace pinnace {

// Lets the pod stay for `seconds` on a node that is not ready or unreachable, unless it has its
// own toleration for that taint. For updates too, which may not drop a toleration.
void AddDefaultTolerations(v1::PodSpec& spec, int64_t seconds);

// What a pod takes from its class.
struct PriorityGrant {
  std::string class_name;
  int32_t priority = 0;
  bool preempts = true;
};

// Finds a class by name. The empty name asks for the cluster's default class, which may not exist.
using PriorityLookup = absl::FunctionRef<std::optional<PriorityGrant>(absl::string_view name)>;

// Knows system-cluster-critical and system-node-critical.
std::optional<PriorityGrant> FindBuiltInPriorityClass(absl::string_view name);

// Sets a new pod's priority and preemptionPolicy from its class; with no class, the priority is 0.
// Forbidden if the class does not exist, or if the pod states other values than its class gives.
absl::Status ResolvePriority(v1::Pod& pod, PriorityLookup lookup);

// For an update: restores the priority and preemptionPolicy if they were left out.
void KeepPriority(v1::PodSpec& spec, const v1::PodSpec& old);

}  // namespace pinnace
