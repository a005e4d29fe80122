#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "libs/client/client.h"
#include "libs/client/informer.h"

namespace pinnace::kubelet_agent {

// Renews the Lease of each of the agent's nodes, four times per node grace period, and at
// once when a node appears or the api-server comes back. The renewals go in one batch of their own,
// so they never wait behind the status of pods.
//
// A Lease's acquireTime is when the agent started. The controller-manager uses that to tell a
// cluster that has been down from a node that has died.
class Heartbeat {
 public:
  Heartbeat(Environment env, Client& client, Informer& informer);

  void Stop() { stopped_ = true; }

 private:
  void BeatAfter(absl::Duration delay);
  void Renew(std::vector<ObjectPtr> nodes);
  // Notes the Leases' new revisions, and retries those that were missing or had changed.
  void OnRenewed(const std::vector<ObjectPtr>& nodes, const std::vector<WriteResult>& results);
  // Returns the write that renews or creates the node's Lease.
  Write Renewal(const Object& node);
  // Returns the node's serialised Lease, without its renewTime and resourceVersion.
  const std::string& LeaseOf(const Object& node);

  Environment env_;
  Client& client_;
  Informer& informer_;
  const absl::Time started_ = env_.clock.Now();
  // The revision of each node's Lease, or 0 if it has none. A node has no entry if its revision is
  // unknown.
  absl::flat_hash_map<std::string, Revision> revisions_;
  // The results of LeaseOf(), by the node's uid.
  absl::flat_hash_map<std::string, std::string> leases_;
  std::vector<ObjectPtr> new_nodes_;  // Nodes whose first renewal has been posted.
  bool stopped_ = false;
  Timer next_beat_;
};

}  // namespace pinnace::kubelet_agent
