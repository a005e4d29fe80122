#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "tools/pinnace/connection.h"

namespace pinnace {

struct RealNodes {
  std::vector<std::string> names;  // Of the nodes that run containers.
  size_t simulated = 0;            // How many others there are.
};

absl::StatusOr<RealNodes> FindRealNodes(Connection& cluster);

}  // namespace pinnace
