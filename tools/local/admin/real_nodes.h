#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "tools/local/connection.h"

namespace pinnace::local {

struct RealNodes {
  std::vector<std::string> names;  // The nodes that run containers.
  size_t simulated_count = 0;      // The number of the other nodes.
};

// Lists the cluster's nodes, and tells those that run containers from the simulated ones.
absl::StatusOr<RealNodes> FindRealNodes(Connection& cluster);

}  // namespace pinnace::local
