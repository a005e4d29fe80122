#pragma once

#include <optional>
#include <string>

#include "libs/object/object.h"

// What a pod's status says of its troubles, in the form that the tools report.
namespace pinnace::inspect {

// Why a pod is being removed, as its DisruptionTarget condition says.
enum class Disruption {
  kNone,           // The pod has no such condition, or one with another reason.
  kPreemption,     // The scheduler needs the pod's room.
  kTaintEviction,  // The pod's node has a NoExecute taint.
  kApiEviction,    // Somebody has asked for the pod's eviction, as a drain does.
};
Disruption DisruptionOf(const Object& pod);

// If the scheduler has found no node for the pod, returns its message without the part about
// preemption.
std::optional<std::string> WhyUnschedulable(const Object& pod);

// Returns the sum of the restart counts of the pod's containers and init containers.
int TotalRestartsOf(const Object& pod);

}  // namespace pinnace::inspect
