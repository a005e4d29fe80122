#pragma once

#include <memory>
#include <string>

#include <absl/container/node_hash_map.h>

#include "libs/base/environment.h"
#include "services/kubelet-agent/runtime.h"
#include "services/kubelet-agent/runtimes/simulated/subnet.h"

namespace pinnace {

// Starts nothing, and reports what the pod's annotations say would have happened: see script.h. It
// keeps no state of its own across a restart, but rebuilds each pod from its stored status.
class SimulatedRuntime final : public Runtime {
 public:
  // With kEndless no pod ever exits by itself, whatever its script.
  enum class Pods { kScripted, kEndless };

  explicit SimulatedRuntime(Environment env, Pods pods = Pods::kScripted)
      : env_(env), pods_(pods) {}

  // A node has 8 CPUs, 32Gi of memory, 100Gi of disk and room for 110 pods, unless it says
  // otherwise.
  void Describe(v1::Node& node) override;
  std::unique_ptr<RunningPod> Run(const v1::Pod& pod, PodListener listener) override;

 private:
  Subnet& SubnetOf(const std::string& node);

  Environment env_;
  const Pods pods_;
  absl::node_hash_map<std::string, Subnet> subnets_;
};

}  // namespace pinnace
