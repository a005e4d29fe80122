#pragma once

#include <vector>

#include <absl/strings/string_view.h>

#include "libs/object/object.h"

// Questions about PersistentVolumeClaims. In Pinnace, a claim's volume is a folder on one node.
namespace pinnace {

// The annotation that names a claim's node. It is set when the first pod that uses the claim is
// bound.
inline constexpr char kClaimNodeAnnotation[] = "pinnace.dev/node";
// The finalizer that keeps a claim for as long as a pod uses it.
inline constexpr char kClaimProtectionFinalizer[] = "kubernetes.io/pvc-protection";

// Returns the names of the claims that a pod uses, which are in the pod's namespace.
std::vector<absl::string_view> ClaimsOf(const Object& pod);

// Whether the claim's status.phase is Bound.
bool IsClaimBound(const Object& claim);

}  // namespace pinnace
