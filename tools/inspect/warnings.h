#pragma once

#include <functional>
#include <string>
#include <vector>

namespace pinnace::inspect {

// Receives warnings for the user as soon as they arise, so that they are not lost if the work then
// fails. The inspect, drill and plan libraries print nothing themselves.
using WarningHandler = std::function<void(const std::vector<std::string>& warnings)>;

}  // namespace pinnace::inspect
