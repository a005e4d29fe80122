#pragma once

#include <functional>
#include <optional>
#include <string>

#include "libs/base/environment.h"
#include "pinnace/v1/node.pb.h"
#include "services/kubelet-agent/health_tracker.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"

namespace pinnace::kubelet_agent {

// Polls what may change about a real node: its address, its images, and its runtime's version,
// cgroup driver and health.
class RuntimeMonitor {
 public:
  RuntimeMonitor(Environment env, Cri& cri, std::function<std::string()> find_address,
                 Task on_change);

  // The last address that the node has had.
  const std::string& address() const { return address_; }
  // The cgroup under which pods go. It is empty until the runtime has first answered.
  const std::string& cgroup_parent() const { return cgroup_parent_; }
  const std::optional<absl::Status>& health() const { return health_.health(); }
  // Fills in the node's images and containerRuntimeVersion.
  void Describe(v1::NodeStatus& status) const;

 private:
  // The steps of one poll, in order. A failure skips to FinishCheck().
  void Check();
  void AskStatus();
  void AskVersion();
  void AskImages();
  void FinishCheck(const absl::Status& result);

  Environment env_;
  Cri& cri_;
  std::function<std::string()> find_address_;
  Task on_change_;

  std::string address_;
  std::string version_;
  std::string cgroup_parent_;
  v1::NodeStatus images_;  // Holds only `images`.
  HealthTracker health_;
  bool changed_ = false;  // Whether the poll in progress has found a change.
  Handle step_;
};

}  // namespace pinnace::kubelet_agent
