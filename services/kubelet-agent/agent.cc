#include "services/kubelet-agent/agent.h"

#include <optional>
#include <string>

namespace pinnace::kubelet_agent {

Agent::Agent(Environment env, Client& client, Runtime& runtime, const std::vector<v1::Node>& nodes)
    : trimmed_(client, WithoutManagedFields),
      informer_(env, trimmed_),
      writer_(env, client, informer_, /*lease=*/std::nullopt),
      events_(env, writer_, "kubelet", nodes.size() == 1 ? nodes[0].metadata().name() : ""),
      node_status_updater_(env, informer_, writer_, events_, runtime, nodes),
      heartbeat_(env, client, informer_),
      pod_worker_(env, informer_, writer_, events_, runtime) {
  runtime.Attach({.on_change = [this] { node_status_updater_.OnRuntimeChanged(); },
                  .bound_pods = [this] { return pod_worker_.ListBoundPods(); }});
  std::vector<std::string> names;
  names.reserve(nodes.size());
  for (const v1::Node& node : nodes) names.push_back(node.metadata().name());
  informer_.Follow({.kind = &kinds::kNode, .nodes = names});
  informer_.Follow({.kind = &kinds::kPod, .nodes = names});
  informer_.Start();
}

void Agent::StopReporting() {
  heartbeat_.Stop();
  node_status_updater_.Stop();
}

}  // namespace pinnace::kubelet_agent
