#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "pinnace/v1/node.pb.h"

namespace pinnace::cli {

// A node as `pinnace node add` is told of it. Labels and taints are spelled as for kubectl.
struct NodeFlags {
  std::string name;
  std::string cpu;
  std::string memory;
  std::optional<int> pods;
  std::vector<std::string> labels;  // KEY=VALUE, or several with commas between.
  std::vector<std::string> taints;  // KEY[=VALUE]:EFFECT, likewise.
};

// Checks the spelling only. Whether the node is valid is for the api-server to say.
absl::StatusOr<v1::Node> NodeFromFlags(const NodeFlags& flags);

}  // namespace pinnace::cli
