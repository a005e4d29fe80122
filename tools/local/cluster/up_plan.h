#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "pinnace/v1/node.pb.h"
#include "tools/local/cluster/cluster_folder.h"

namespace pinnace::local {

// What is not given stays as the cluster had it, or for a new cluster takes its default.
struct UpOptions {
  // A number that differs from the last one adds or removes the numbered nodes in between.
  std::optional<int> nodes;
  std::vector<v1::Node> named_nodes;  // For a new cluster, besides the numbered ones.
  // Changing any of these restarts every process, on the same data.
  std::optional<absl::Duration> node_grace;
  std::optional<absl::Duration> eviction_delay;
  std::optional<bool> metrics;
  std::optional<bool> json_logs;
  std::optional<int> grpc_port;   // 0 keeps the cluster's port if it can, or picks a free one.
  std::optional<int> https_port;  // Likewise. It is 0 if only `grpc_port` is given, as 0.
  std::optional<std::string> scheduler_config;  // As in Settings. A change restarts the scheduler.
  // Two of each service of the control plane, and without `store`, three members of etcd.
  bool ha = false;
  std::string
      store;  // An etcd of the user's. A cluster keeps the kind of store that it began with.
  std::string etcd_credentials;
  std::string etcd_program;  // By default, the etcd on the PATH.
  // What to do if the api-server refuses the store. Neither does anything to a sound one.
  bool start_afresh = false;
  bool accept_store = false;
};

struct UpReport {
  Settings settings;
  bool created = false;
  bool reconfigured = false;       // Something changed that needs a restart.
  bool overruled_refusal = false;  // `start_afresh` or `accept_store` took effect.
  std::vector<std::string> started_processes;
  std::vector<std::string> removed_nodes;
};

// Works out the settings that `options` ask for, and changes nothing.
absl::StatusOr<UpReport> PlanUp(const ClusterFolder& folder, const UpOptions& options);

}  // namespace pinnace::local
