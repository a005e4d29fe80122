#pragma once

#include <absl/strings/string_view.h>

#include "pinnace/v1/pod.pb.h"

namespace pinnace {

// Returns the pod's quality-of-service class: "Guaranteed", "Burstable" or "BestEffort". The class
// follows from the pod-level resources if the spec has any, and otherwise from the resources of all
// the containers.
absl::string_view QosClassOf(const v1::PodSpec& spec);

}  // namespace pinnace
