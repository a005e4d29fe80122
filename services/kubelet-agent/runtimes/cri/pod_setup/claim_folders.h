#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>

#include "libs/object/object.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace::kubelet_agent {

// The folder, within the agent's root, that has a folder for each PersistentVolumeClaim, named by
// the claim's uid.
inline constexpr char kClaimsFolder[] = "claims";

// Returns the folder that `pod` gets for its claim `name`. `claim` is null if there is no such
// claim.
//
// It fails until the claim names the pod's node, so nothing is written where a later pod would not
// look.
absl::StatusOr<std::filesystem::path> ClaimFolderFor(const std::filesystem::path& root,
                                                     const v1::Pod& pod, const std::string& name,
                                                     const ObjectPtr& claim);

}  // namespace pinnace::kubelet_agent
