#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "pinnace/v1/node.pb.h"

namespace pinnace::cli {

// The flags of `pinnace node add`. Labels and taints are spelled as for kubectl.
struct NodeFlags {
  std::string name;
  std::string cpu;
  std::string memory;
  std::optional<int> pods;
  std::vector<std::string> labels;  // Each is KEY=VALUE, or several with commas between.
  std::vector<std::string> taints;  // Each is KEY[=VALUE]:EFFECT, or several likewise.
};

// Returns the node that the flags describe. Only their syntax is checked here, and the api-server
// validates the node.
absl::StatusOr<v1::Node> NodeFromFlags(const NodeFlags& flags);

}  // namespace pinnace::cli
