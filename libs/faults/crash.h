#pragma once

#include <absl/status/statusor.h>

#include "libs/client/write.h"
#include "pinnace/v1/pod.pb.h"

// An order to crash a container reaches its agent as an annotation, CONTAINER:RESTARTS. As it names
// one run, it is carried out once, however often the agent sees it.
namespace pinnace {

inline constexpr char kCrashAnnotation[] = "pinnace.dev/crash";

// An empty `container` is the first. Fails unless it is running.
absl::StatusOr<Write> WriteToCrash(const Object& pod, absl::string_view container);

bool IsOrderedToCrash(const v1::Pod& pod, absl::string_view container, int64_t restarts);

}  // namespace pinnace
