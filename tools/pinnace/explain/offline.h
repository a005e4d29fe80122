#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/api/object_key.h"
#include "pinnace/v1/scheduler.pb.h"

namespace pinnace {

struct OfflineFiles {
  std::vector<std::string> objects;
  std::string pod;     // If empty, the pod is one of the objects.
  std::string config;  // If empty, the default profile.
};

// Explains a pod with no cluster, and prints warnings on the way. A pod from a file of its own gets
// the defaults, admission and validation that creating it would, and of `pod` only the namespace.
absl::StatusOr<v1::ExplainResponse> ExplainOffline(const OfflineFiles& files, const ObjectKey& pod);

}  // namespace pinnace
