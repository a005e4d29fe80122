#include "tools/pinnace/containers/real_nodes.h"

#include "libs/contracts/node_agent.h"

namespace pinnace::cli {

absl::StatusOr<RealNodes> FindRealNodes(local::Connection& cluster) {
  const absl::StatusOr<ListPage> nodes = cluster.List({.kind = &kinds::kNode});
  if (!nodes.ok()) return nodes.status();
  RealNodes real;
  for (const ObjectPtr& node : nodes->objects) {
    if (IsSimulatedNode(Object::Parsed<v1::NodeStatus>(node->status_bytes()))) {
      ++real.simulated;
    } else {
      real.names.emplace_back(node->name());
    }
  }
  return real;
}

}  // namespace pinnace::cli
