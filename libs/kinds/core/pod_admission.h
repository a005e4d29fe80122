#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "libs/object/object_table.h"
#include "pinnace/v1/pod.pb.h"

// What a cluster's own settings add to a pod: the work of Kubernetes' admission plugins
// DefaultTolerationSeconds and Priority. The api-server and the tools that predict its answers both
// call these functions, after SetDefaults and before PrepareForCreate or PrepareForUpdate.
//
//   absl::Status admitted = AdmitNewPod(pod, 300, FindPriorityClass(classes, class_name));
namespace pinnace {

inline constexpr char kPreemptLowerPriority[] = "PreemptLowerPriority";

// What a pod takes from its PriorityClass.
struct PriorityGrant {
  std::string class_name;
  int32_t priority = 0;
  bool preempts = true;
};

// The PriorityClasses that every cluster has.
inline constexpr const char* kBuiltInPriorityClasses[] = {"system-cluster-critical",
                                                          "system-node-critical"};

// Returns the built-in class of that name, if there is one.
std::optional<PriorityGrant> FindBuiltInPriorityClass(absl::string_view name);

// Returns the class of that name among `classes` and the built-in ones, if there is one. The empty
// name asks for the default class.
std::optional<PriorityGrant> FindPriorityClass(const ObjectTable& classes, absl::string_view name);

// Admits a new pod, in two steps:
//
// 1. Lets the pod stay for `toleration_seconds` on a node that is not ready or unreachable, unless
//    the pod has its own toleration for that taint.
// 2. Sets the pod's priority and preemptionPolicy from `priority_class`, which is what the caller
//    found for its priorityClassName. With no class, the priority is 0.
//
// Returns Forbidden if the pod names a class that does not exist, or states other values than its
// class gives.
absl::Status AdmitNewPod(v1::Pod& pod, int64_t toleration_seconds,
                         const std::optional<PriorityGrant>& priority_class);

// Admits an update of a pod, by putting back the default tolerations, the priority and the
// preemptionPolicy if the update leaves them out.
void AdmitPodUpdate(v1::Pod& pod, const v1::Pod& old, int64_t toleration_seconds);

// Whether `refusal` is AdmitNewPod()'s error for a missing PriorityClass of that name.
bool LacksPriorityClass(const absl::Status& refusal, absl::string_view name);

}  // namespace pinnace
