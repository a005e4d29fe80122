#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "pinnace/v1/pod.pb.h"

namespace pinnace {

struct UnsupportedSetting {
  std::string path;     // spec.containers[0].securityContext.privileged
  std::string problem;  // What is wrong, and how to fix it.
};

// Returns the first few settings of a pod that real nodes do not implement. An agent refuses such a
// pod, and the api-server warns of it. `path` is the field path of `spec`.
//
// What a pod may set is an allow-list, so a field that is added to the API refuses the pod until
// it is implemented. A pod never runs with less protection than it asked for.
std::vector<UnsupportedSetting> UnsupportedSettingsOf(const v1::PodSpec& spec,
                                                      absl::string_view path);

}  // namespace pinnace
