#pragma once

#include <vector>

#include <absl/strings/string_view.h>

#include "libs/object/object.h"

// A PersistentVolumeClaim is a folder on one node.
namespace pinnace {

// Names that node, from when the first pod that uses the claim is bound.
inline constexpr char kClaimNodeAnnotation[] = "pinnace.dev/node";
// Keeps a claim for as long as a pod uses it.
inline constexpr char kClaimProtectionFinalizer[] = "kubernetes.io/pvc-protection";

// The names of the claims that a pod uses, which are in its namespace.
std::vector<absl::string_view> ClaimsOf(const Object& pod);

// Whether the claim's status.phase is Bound.
bool IsClaimBound(const Object& claim);

}  // namespace pinnace
