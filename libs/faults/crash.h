#pragma once

#include <absl/status/statusor.h>

#include "libs/client/write.h"
#include "pinnace/v1/pod.pb.h"

// An order to crash a container reaches its agent as an annotation, CONTAINER:RESTARTS. The order
// names one run of the container, so it is carried out once, however often the agent sees it.
namespace pinnace {

inline constexpr char kCrashAnnotation[] = "pinnace.dev/crash";

// Returns the write that orders a container to crash. An empty `container` means the pod's first.
// Fails unless the container is running.
absl::StatusOr<Write> WriteToCrash(const Object& pod, absl::string_view container);

// Whether `pod` carries an order to crash the run of `container` that follows `restarts` restarts.
bool IsOrderedToCrash(const v1::Pod& pod, absl::string_view container, int64_t restarts);

}  // namespace pinnace
