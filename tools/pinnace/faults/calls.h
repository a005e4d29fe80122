#pragma once

// The public header of the Faults service, for programs that link pinnace::client.

#include "libs/faults/faults.h"
#include "tools/local/fault_calls.h"
#include "tools/pinnace/connection.h"

namespace pinnace {

// NOLINTBEGIN(misc-unused-using-decls)
using local::HealFault;
using local::InjectFault;
using local::ListFaults;
// NOLINTEND(misc-unused-using-decls)

}  // namespace pinnace
