#pragma once

#include <optional>
#include <string>

#include "pinnace/v1/pod.pb.h"
#include "tools/inspect/dump/other_objects.h"

// Pinnace has no LimitRanges or RuntimeClasses, so it must know when another cluster's could bear
// on an answer.
namespace pinnace::inspect {

// Each of these two returns what the object would do to a new pod, or nothing if it would let the
// pod through as it is.
std::optional<std::string> WhatLimitRangeWouldDo(const Json& limit_range, const v1::PodSpec& pod);
std::optional<std::string> WhatRuntimeClassWouldDo(const Json& runtime_class,
                                                   const v1::PodSpec& pod);

// Returns the request for `resource` that the LimitRange gives to a container that has none.
std::optional<std::string> DefaultRequestOf(const Json& limit_range, const std::string& resource);

}  // namespace pinnace::inspect
