#pragma once

#include <string>

#include "libs/cel/value.h"

namespace pinnace::cel {

// Returns what string() gives for a bool, a number, a duration or a timestamp, as in "1e+06".
std::string ScalarToString(Value scalar);

}  // namespace pinnace::cel
