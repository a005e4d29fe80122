#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "tools/local/connection.h"

namespace pinnace::cli {

struct RealNodes {
  std::vector<std::string> names;  // Of the nodes that run containers.
  size_t simulated = 0;            // How many others there are.
};

absl::StatusOr<RealNodes> FindRealNodes(local::Connection& cluster);

}  // namespace pinnace::cli
