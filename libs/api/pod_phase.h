#pragma once

#include <absl/strings/string_view.h>

#include "libs/api/object.h"

namespace pinnace {

inline constexpr char kPending[] = "Pending";
inline constexpr char kRunning[] = "Running";
inline constexpr char kSucceeded[] = "Succeeded";
inline constexpr char kFailed[] = "Failed";

// None of these parses the pod.
absl::string_view PhaseOf(const Object& pod);
// Succeeded or Failed: it will never run again, and holds no resources.
bool HasEnded(const Object& pod);
// Whether its Ready condition is True.
bool IsPodReady(const Object& pod);

}  // namespace pinnace
