#pragma once

#include <string>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "libs/client/client.h"

namespace pinnace::local {

// Follows a watch of Nodes and Leases, and says what a starting cluster still lacks.
//
// A Node that was Ready when its agent died still reads as Ready. So a process counts as back only
// once it has written one of its Leases after the revision at which it was started.
class Readiness {
 public:
  explicit Readiness(Revision start) : start_(start) {}

  // Counts the node as outstanding while it is not Ready, or still has a taint for not being Ready.
  void ExpectNode(const std::string& name);
  // Counts the process as outstanding until it has written one of the Leases.
  void ExpectProcess(const std::string& name, const std::vector<ObjectKey>& leases);

  void Observe(const WatchEvent& event);

  const absl::btree_set<std::string>& silent_processes() const { return silent_processes_; }
  const absl::btree_set<std::string>& unready_nodes() const { return unready_nodes_; }
  size_t outstanding() const { return silent_processes_.size() + unready_nodes_.size(); }

 private:
  Revision start_;
  absl::flat_hash_set<std::string> nodes_;  // All expected nodes, ready or not.
  absl::flat_hash_map<ObjectKey, std::string> process_by_lease_;
  absl::btree_set<std::string> silent_processes_;
  absl::btree_set<std::string> unready_nodes_;
};

}  // namespace pinnace::local
