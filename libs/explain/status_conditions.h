#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "libs/object/object.h"

// The status.conditions of an object of any kind, built-in or custom.
//
//   for (const StatusCondition& condition : ConditionsOf(*widget)) Print(condition.type);
namespace pinnace {

struct StatusCondition {
  std::string type;
  std::string status;
  std::string reason;
  std::string message;
  // The condition's observedGeneration, or else that of the status, or 0 if neither has one.
  int64_t observed_generation = 0;
};

// Whether objects of `kind` can have status.conditions. Those of any custom kind can.
bool HasConditions(const Kind& kind);

// A custom object's status may have any shape. A member of the wrong type counts as absent, and an
// entry without a `type` is not a condition.
std::vector<StatusCondition> ConditionsOf(const Object& object);

}  // namespace pinnace
