#pragma once

#include <functional>
#include <optional>
#include <string>

#include "libs/base/environment.h"
#include "pinnace/v1/node.pb.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"

namespace pinnace {

// Keeps track of what may change about a real node: its address, its images, and its runtime's
// version and health.
//
// A runtime counts as unhealthy only after ten seconds of trouble. A node that is not Ready soon
// loses its pods, and they run on unharmed while containerd restarts.
class NodeFacts {
 public:
  NodeFacts(Environment env, Cri& cri, std::function<std::string()> find_address, Task on_change);

  const std::string& address() const { return address_; }  // The last that the node has had.
  const std::optional<absl::Status>& health() const { return health_; }
  void Describe(v1::NodeStatus& status) const;

 private:
  void Check();
  void AskStatus();
  void AskVersion();
  void AskImages();
  void Conclude(absl::Status finding);

  Environment env_;
  Cri& cri_;
  std::function<std::string()> find_address_;
  Task on_change_;

  std::string address_;
  std::string version_;
  v1::NodeStatus images_;
  std::optional<absl::Status> health_;
  std::optional<absl::Time> troubled_since_;
  bool changed_ = false;
  Handle step_;
};

}  // namespace pinnace
