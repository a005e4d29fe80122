#pragma once

#include <memory>
#include <optional>
#include <string>

#include <absl/container/node_hash_map.h>

#include "libs/base/environment.h"
#include "services/kubelet-agent/runtime.h"
#include "services/kubelet-agent/runtimes/simulated/simulated_node.h"

namespace pinnace::kubelet_agent {

// A runtime that starts nothing, and reports what the pod's annotations say would have happened:
// see script.h. It keeps no state of its own across a restart, but rebuilds each pod from its
// stored status. So a restart of the agent restarts no container, and only a stop of the node does.
class SimulatedRuntime final : public Runtime {
 public:
  // With kEndless no pod ever exits by itself, whatever its script.
  enum class Pods { kScripted, kEndless };

  explicit SimulatedRuntime(Environment env, Pods pods = Pods::kScripted)
      : env_(env), pods_(pods) {}

  // A node has 8 CPUs, 32Gi of memory, 100Gi of disk and room for 110 pods, unless it says
  // otherwise.
  void Describe(v1::Node& node) override;
  bool FollowNode(const Object& stored) override;
  std::optional<std::string> NextBootId(const std::string& name) override;
  std::unique_ptr<RunningPod> Run(const v1::Pod& pod, PodListener listener) override;

 private:
  SimulatedNode& NodeNamed(const std::string& name);

  Environment env_;
  const Pods pods_;
  absl::node_hash_map<std::string, SimulatedNode> nodes_;  // By name. Pods refer to these.
};

}  // namespace pinnace::kubelet_agent
