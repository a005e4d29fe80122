#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "tools/local/cluster/authority.h"
#include "tools/local/cluster/cluster_folder.h"
#include "tools/local/cluster/readiness.h"
#include "tools/local/connection.h"
#include "tools/local/daemon.h"
#include "tools/local/feedback.h"
#include "tools/local/settings.h"

namespace pinnace::local {

// The nodes that an agent is running now.
std::vector<std::string> RunningNodes(const ClusterFolder& folder, const std::string& agent);

// Starts a cluster's processes and waits for them, in the course of one command that holds the
// folder's lock. It knows each program's flags; which to start is for its caller to say.
//
//   launcher.Connect();
//   launcher.RunAgent("node-1", {NumberedNode(1)});
//   launcher.AwaitReady({"node-1"});
class Launcher {
 public:
  Launcher(ClusterFolder folder, std::filesystem::path programs, Authority authority,
           Reporting reporting, Feedback feedback);

  // Starts the api-servers and the cluster's own etcd, as far as they are not running, waits until
  // they serve, and leaves their addresses for clients. Returns the first one's ports.
  absl::StatusOr<Ports> RunApiServers(const Settings& settings);
  // Starts one process of the control plane, unless it is running as the settings say.
  absl::Status RunControlProcess(const Settings& settings, const std::string& name);

  // Heals a target, or all, if it has a fault.
  void Heal(const std::string& target) const;

  // Returns the Nodes that exist. Unless the cluster is new, call it before starting a client of
  // the api-server, or AwaitReady() would take that client's old Lease for a sign of life.
  absl::StatusOr<std::vector<ObjectPtr>> Connect();
  Connection& connection() { return *connection_; }

  // Makes the agent run exactly `nodes`. One that runs others is killed, as in a crash, and started
  // again if `nodes` is not empty.
  absl::Status RunAgent(const std::string& name, const std::vector<v1::Node>& nodes);

  // Waits until the nodes are Ready and each process started here has been heard from. Fails as
  // soon as one of those ends, or once nothing has come closer for a long time.
  absl::Status AwaitReady(const std::vector<std::string>& nodes);

  const Feedback& feedback() const { return feedback_; }
  const std::vector<Daemon>& started() const { return started_; }

 private:
  absl::Status Start(const Identity& identity, const std::string& program,
                     const std::vector<std::string>& flags);
  absl::Status StartClient(const Identity& identity, const std::string& program,
                           std::vector<std::string> flags = {});
  absl::Status RunEtcdMember(const Settings& settings, size_t member);
  absl::Status StartApiServer(const Settings& settings, const std::string& name);
  absl::Status RunComponent(const Settings& settings, const Identity& identity,
                            const std::string& service, std::vector<std::string> flags);
  absl::Status RunScheduler(const Settings& settings, const std::string& name);
  absl::Status AwaitActiveServer() const;
  absl::Status CheckStartedAreAlive() const;
  absl::Status StuckError() const;

  const ClusterFolder folder_;
  const std::filesystem::path programs_;
  const Authority authority_;
  const Reporting reporting_;
  const Feedback feedback_;
  std::unique_ptr<Connection> connection_;
  Readiness readiness_{0};
  std::vector<Daemon> started_;
};

}  // namespace pinnace::local
