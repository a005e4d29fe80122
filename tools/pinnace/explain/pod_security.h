#pragma once

#include <optional>
#include <set>
#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/api/object.h"
#include "pinnace/v1/pod.pb.h"

// Pinnace has no Pod Security admission. This tells whether another cluster's may refuse a pod.
namespace pinnace {

// The label of a namespace that names the level below which its new pods are refused.
inline constexpr char kEnforcedLevelLabel[] = "pod-security.kubernetes.io/enforce";

// The fields by which a pod falls short of a level of the Pod Security Standards, as of Kubernetes
// 1.34. An unknown level is taken for "restricted", as it is there.
std::set<std::string> FieldsAgainstLevel(absl::string_view level, const v1::ObjectMeta& metadata,
                                         const v1::PodSpec& spec);

// A time since which the namespace has had its level, if its managed fields show one.
std::optional<absl::Time> LevelEnforcedSince(const Object& ns);

}  // namespace pinnace
