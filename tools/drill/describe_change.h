#pragma once

#include <optional>
#include <string>

#include "libs/object/object.h"

// What nodes and pods are going through, in words.
namespace pinnace::drill {

// Summed over its containers.
int TotalRestartsOf(const Object& pod);

// The scheduler's message, less its part on preemption, if it has found no node for the pod.
std::optional<std::string> WhyUnschedulable(const Object& pod);

// The reason and message of its DisruptionTarget condition. Both are empty if it has none.
struct Disruption {
  std::string reason;
  std::string message;
};
Disruption DisruptionOf(const Object& pod);

// "pod/web-x7k2p is placed on node-2", or nothing for a change that is not worth a line.
std::optional<std::string> DescribeChange(const ObjectPtr& before, const ObjectPtr& after);

}  // namespace pinnace::drill
