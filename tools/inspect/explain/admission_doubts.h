#pragma once

#include <optional>
#include <string>

#include "pinnace/v1/pod.pb.h"
#include "tools/inspect/dump/other_objects.h"

// Pinnace has no LimitRanges or RuntimeClasses. Each of these says what one would do to a new pod,
// or nothing if it would let the pod through as it is, and so cannot bear on an answer.
namespace pinnace::inspect {

std::optional<std::string> WhatLimitRangeWouldDo(const Json& limit_range, const v1::PodSpec& pod);
std::optional<std::string> WhatRuntimeClassWouldDo(const Json& runtime_class,
                                                   const v1::PodSpec& pod);

// The request for that resource that the LimitRange gives to a container that has none.
std::optional<std::string> DefaultRequestOf(const Json& limit_range, const std::string& resource);

}  // namespace pinnace::inspect
