#include "tools/local/admin/real_nodes.h"

#include "libs/contracts/node_agent.h"

namespace pinnace::local {

absl::StatusOr<RealNodes> FindRealNodes(Connection& cluster) {
  const absl::StatusOr<ListPage> nodes = cluster.List({.kind = &kinds::kNode});
  if (!nodes.ok()) return nodes.status();
  RealNodes real;
  for (const ObjectPtr& node : nodes->objects) {
    if (IsSimulatedNode(Object::Parsed<v1::NodeStatus>(node->status_bytes()))) {
      ++real.simulated_count;
    } else {
      real.names.emplace_back(node->name());
    }
  }
  return real;
}

}  // namespace pinnace::local
