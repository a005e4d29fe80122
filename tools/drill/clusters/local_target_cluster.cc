#include <csignal>

#include "tools/drill/clusters/real_target_cluster.h"
#include "tools/local/cluster/local_cluster.h"
#include "tools/local/daemon.h"

namespace pinnace::drill {
namespace {

class LocalTargetCluster final : public RealTargetCluster {
 public:
  ~LocalTargetCluster() override {
    if (!folder().empty()) local::LocalCluster(folder()).Wipe().IgnoreError();
  }

  absl::Status Start(const ClusterSpec& cluster_spec, const local::Feedback& feedback) {
    if (absl::Status status = MakeFolder(); !status.ok()) return status;
    const local::LocalCluster cluster(folder(), /*programs=*/{}, feedback);
    const absl::StatusOr<local::UpReport> up =
        cluster.Up({.nodes = 0,
                    .named_nodes = cluster_spec.nodes,
                    .node_grace = cluster_spec.timings.node_grace,
                    .eviction_delay = cluster_spec.timings.eviction_delay,
                    .grpc_port = 0});
    if (!up.ok()) return up.status();
    settings_ = up->settings;
    return Connect(folder());
  }

 private:
  bool HasProcess(const std::string& name) const override {
    const local::AgentSettings* agent = settings_.AgentOf(name);
    return agent == nullptr || (agent->name == name && agent->nodes.size() == 1);
  }

  absl::Status ControlProcesses(Control control, const std::vector<std::string>& names) override {
    absl::Status status;
    for (const std::string& name : names) {
      const local::Daemon daemon(folder(), name);
      if (control == Control::kKill) {
        status.Update(local::Daemon::Stop({daemon}, SIGKILL));
      } else if (control == Control::kStart) {
        status.Update(local::LocalCluster(folder()).StartProcess(name));
      } else {
        daemon.SetPaused(control == Control::kFreeze);
      }
    }
    if (control == Control::kKill) status.Update(local::LocalCluster(folder()).MarkStopped(names));
    return status;
  }

  local::Settings settings_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<TargetCluster>> StartLocalCluster(const ClusterSpec& cluster_spec,
                                                                 const local::Feedback& feedback) {
  auto cluster = std::make_unique<LocalTargetCluster>();
  if (absl::Status status = cluster->Start(cluster_spec, feedback); !status.ok()) return status;
  return cluster;
}

}  // namespace pinnace::drill
