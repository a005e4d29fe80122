#include <csignal>

#include "tools/drill/stages/real_stage.h"
#include "tools/local/cluster/local_cluster.h"
#include "tools/local/daemon.h"

namespace pinnace::drill {
namespace {

class LocalStage final : public RealStage {
 public:
  ~LocalStage() override {
    if (!folder().empty()) local::LocalCluster(folder()).Wipe().IgnoreError();
  }

  absl::Status Start(const Setting& setting) {
    if (absl::Status status = MakeFolder(); !status.ok()) return status;
    const absl::StatusOr<local::UpReport> up =
        local::LocalCluster(folder()).Up({.nodes = 0,
                                          .named_nodes = setting.nodes,
                                          .node_grace = setting.timings.node_grace,
                                          .eviction_delay = setting.timings.eviction_delay,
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

absl::StatusOr<std::unique_ptr<Stage>> StartLocalStage(const Setting& setting) {
  auto stage = std::make_unique<LocalStage>();
  if (absl::Status status = stage->Start(setting); !status.ok()) return status;
  return stage;
}

}  // namespace pinnace::drill
