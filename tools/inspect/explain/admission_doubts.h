#pragma once

#include <optional>
#include <string>

#include "pinnace/v1/pod.pb.h"
#include "tools/inspect/dump/other_objects.h"

// Pinnace has no LimitRanges or RuntimeClasses, so it must know when another cluster's could bear
// on an answer.
namespace pinnace::inspect {

// Returns what the LimitRange would do to a new pod, or nothing if it would admit the pod
// unchanged.
std::optional<std::string> WhatLimitRangeWouldDo(const Json& limit_range, const v1::PodSpec& pod);

// Returns what the RuntimeClass would do to a new pod, or nothing if it would change nothing.
std::optional<std::string> WhatRuntimeClassWouldDo(const Json& runtime_class,
                                                   const v1::PodSpec& pod);

// Returns the request for `resource` that the LimitRange gives to a container that has none.
std::optional<std::string> DefaultRequestOf(const Json& limit_range, const std::string& resource);

}  // namespace pinnace::inspect
