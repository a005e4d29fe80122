#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "libs/client/client.h"
#include "libs/client/informer.h"

namespace pinnace::kubelet_agent {

// Renews the Lease of each of the agent's nodes, four times in the cluster's node grace, and at
// once when a node appears or the api-server comes back. The renewals go in one batch of their own,
// so they never wait behind the status of pods.
//
// A Lease's acquireTime is when the agent started. By it the controller-manager tells a cluster
// that has been down from a node that has died.
class Heartbeat {
 public:
  Heartbeat(Environment env, Client& client, Informer& informer);

  void Stop() { stopped_ = true; }

 private:
  void BeatAfter(absl::Duration delay);
  void Renew(std::vector<ObjectPtr> nodes);
  Write Renewal(const Object& node);
  const std::string& LeaseOf(const Object& node);

  Environment env_;
  Client& client_;
  Informer& informer_;
  const absl::Time started_ = env_.clock.Now();
  // The revision of each node's Lease, or 0 if it has none. A node is absent if that is not known.
  absl::flat_hash_map<std::string, Revision> revisions_;
  absl::flat_hash_map<std::string, std::string>
      leases_;  // By the node's uid, less what each beat sets.
  std::vector<ObjectPtr> new_nodes_;
  bool stopped_ = false;
  Timer next_beat_;
};

}  // namespace pinnace::kubelet_agent
