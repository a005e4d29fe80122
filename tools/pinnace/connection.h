#pragma once

// The public header of the CMake target pinnace::client: a connection to a cluster, and the kinds,
// objects and writes that its calls take. examples/clients/cpp shows a whole program.

#include "libs/client/write.h"
#include "libs/object/kind.h"
#include "tools/local/connection.h"

namespace pinnace {

using local::Connection;  // NOLINT(misc-unused-using-decls)

}  // namespace pinnace
