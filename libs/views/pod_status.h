#pragma once

#include <cstdint>
#include <optional>

#include <absl/strings/string_view.h>

#include "libs/object/object.h"

// What a pod's status says, read without parsing the pod.
namespace pinnace {

// The phases of a pod.
inline constexpr char kPending[] = "Pending";
inline constexpr char kRunning[] = "Running";
inline constexpr char kSucceeded[] = "Succeeded";
inline constexpr char kFailed[] = "Failed";

// The type of the condition that marks a pod as about to be deleted by a disruption.
inline constexpr char kDisruptionTarget[] = "DisruptionTarget";
// The reason of the DisruptionTarget condition of a pod that a NoExecute taint evicts.
inline constexpr char kDeletionByTaintManager[] = "DeletionByTaintManager";

absl::string_view PhaseOf(const Object& pod);
// Whether the pod has Succeeded or Failed. It will then never run again, and holds no resources.
bool HasEnded(const Object& pod);
// Whether the pod counts as a replica: it has not ended, and is not being deleted.
bool IsPodActive(const Object& pod);

// Whether the pod's Ready condition is True.
bool IsPodReady(const Object& pod);
// Returns when the pod became Ready, in Unix seconds, or nothing if it is not Ready. Returns 0 if
// the condition gives no time.
std::optional<int64_t> ReadySinceOf(const Object& pod);
// Returns the reason of the pod's DisruptionTarget condition, or an empty view unless that
// condition is True.
absl::string_view DisruptionReasonOf(const Object& pod);

// Whether the pod has a status.startTime, which its node sets on accepting the pod.
bool HasStartTime(const Object& pod);
// Returns status.startTime in Unix seconds, or nothing if it is not set.
std::optional<int64_t> StartTimeOf(const Object& pod);
// Returns status.reason, such as "Evicted".
absl::string_view StatusReasonOf(const Object& pod);
absl::string_view PodIpOf(const Object& pod);
absl::string_view NominatedNodeOf(const Object& pod);

// The highest restart count among a pod's containers, and among its sidecars.
struct MostRestarts {
  int32_t of_container = 0;
  int32_t of_sidecar = 0;
};
MostRestarts MostRestartsOf(const Object& pod);

}  // namespace pinnace
