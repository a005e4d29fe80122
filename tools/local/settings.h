#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "pinnace/v1/node.pb.h"

namespace pinnace::local {

inline constexpr int kDefaultGrpcPort = 21051;
inline constexpr int kDefaultHttpsPort = 21443;
inline constexpr int kDefaultNodeCount = 3;
inline constexpr size_t kMaxNodesWithOwnAgent = 16;
inline constexpr size_t kMaxNodesPerAgent = 500;

// Either is 0 until the api-server has picked one.
struct Ports {
  int grpc = kDefaultGrpcPort;
  int https = kDefaultHttpsPort;

  friend bool operator==(const Ports&, const Ports&) = default;
};

struct Timings {
  absl::Duration node_grace = absl::Seconds(4);
  absl::Duration eviction_delay = absl::Seconds(2);

  static Timings Kubernetes() { return {absl::Seconds(50), absl::Seconds(300)}; }
  friend bool operator==(const Timings&, const Timings&) = default;
};

// How the services report on themselves.
struct Reporting {
  bool metrics = false;
  bool json_logs = false;

  friend bool operator==(const Reporting&, const Reporting&) = default;
};

// One agent process and the nodes that belong to it.
struct AgentSettings {
  std::string name;
  std::vector<v1::Node> nodes;
};

// Where the state is kept, if not in SQLite.
struct EtcdSettings {
  std::string url;          // As for the api-server's --store.
  std::string credentials;  // For an etcd of the user's: the folder, if it has TLS.
  // For the cluster's own three members: the program, and each one's ports for clients and peers.
  std::string program;
  std::vector<int> client_ports;
  std::vector<int> peer_ports;

  friend bool operator==(const EtcdSettings&, const EtcdSettings&) = default;
};

inline constexpr int kEtcdMembers = 3;
inline std::string EtcdMemberName(size_t index) { return "etcd-" + std::to_string(index + 1); }
// With --ha, each service of the control plane has a second process.
inline std::string SecondOf(const std::string& service) { return service + "-2"; }

// What a local cluster consists of: all that `pinnace up` needs to bring it back.
struct Settings {
  Ports ports;
  std::optional<Ports> second_ports;  // Those of the second api-server, with --ha.
  EtcdSettings etcd;
  Timings timings;
  Reporting reporting;
  int node_count = 0;  // The last --nodes. Adding or removing one node leaves it alone.
  std::vector<AgentSettings> agents;
  std::string scheduler_config;  // A KubeSchedulerConfiguration in JSON, or empty.
  bool awaits_store = false;     // Until an api-server has first served, there is no store to lose.

  // The agent that the node belongs to, or null.
  const AgentSettings* AgentOf(absl::string_view node) const;
  // The processes that run one service of the control plane.
  std::vector<std::string> ProcessesOf(const std::string& service) const;
  std::vector<std::string> EtcdMembers() const;
  // All but the agents.
  std::vector<std::string> ControlPlane() const;
  bool HasProcess(const std::string& name) const;
  std::vector<std::string> NodeNames() const;
  // The number after that of the highest node-N.
  int NextNodeNumber() const;

  // While the cluster stays within kMaxNodesWithOwnAgent, each new node gets an agent of its name.
  // Beyond that, new nodes fill agent-1, agent-2 and so on. A node never changes its agent.
  void AddNodes(std::vector<v1::Node> nodes);
  // An agent goes with its last node.
  void RemoveNodes(const std::vector<std::string>& names);
  // Notes on each named node that it stopped at `now`, so that its next agent reboots it.
  void MarkStopped(const std::vector<std::string>& names, absl::Time now);
  // Adds or removes the numbered nodes between `node_count` and `count`. Returns those removed.
  std::vector<std::string> Resize(int count);
};

// The stored form: JSON, with a version. A newer version is refused.
std::string FormatSettings(const Settings& settings);
absl::StatusOr<Settings> ParseSettings(absl::string_view json);

// An agent's --nodes-file.
std::string FormatNodes(const std::vector<v1::Node>& nodes);

}  // namespace pinnace::local
