#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/numeric/int128.h>
#include <absl/types/span.h>

#include "libs/views/host_ports.h"
#include "libs/views/resources.h"
#include "services/scheduler/index/counts.h"
#include "services/scheduler/index/node_set.h"
#include "services/scheduler/index/requests.h"

namespace pinnace::scheduler {

// One resource on one node.
struct Usage {
  absl::int128 requested = 0;
  int64_t allocatable = 0;
};

// What a node offers and what its pods have taken. The sums are wide because a pod that names its
// node may request any amount.
struct NodeLoad {
  Usage Of(absl::string_view resource) const;

  CpuAndMemory allocatable;
  int64_t max_pods = 0;
  int64_t pods = 0;
  absl::int128 cpu = 0;
  absl::int128 memory = 0;
  absl::int128 padded_cpu = 0;  // "Padded" is explained in Requests.
  absl::int128 padded_memory = 0;
  Amounts other_allocatable;
  absl::btree_map<std::string, absl::int128> other_requested;
};

// The CPU or the memory of all nodes side by side, as doubles, for a loop that the compiler can
// vectorise. `whole` is a node's allocatable amount, or 0 unless the node has room for a pod and
// all its amounts are below kLimit.
struct ResourceColumns {
  // Below this amount, dividing doubles gives the same percentage as dividing integers.
  static constexpr int64_t kLimit = int64_t{1} << 45;

  std::vector<double> whole;
  std::vector<double> used;
  std::vector<double> padded;
};

// The resources and host ports of every node, with a log of which nodes changed lately, so that
// what is computed from them can be brought up to date instead of computed again.
class NodeLoads {
 public:
  void SetAllocatable(NodeId node, Amounts allocatable);
  // `pods` is 1 when a pod arrives and -1 when it leaves.
  void Add(NodeId node, const Requests& requests, absl::Span<const HostPort> ports, int pods);

  const NodeLoad& operator[](NodeId node) const { return loads_[node]; }
  NodeId id_limit() const { return loads_.size(); }
  const ResourceColumns& cpu() const { return cpu_; }
  const ResourceColumns& memory() const { return memory_; }
  NodeSet NodesInConflictWith(const HostPort& port) const;

  // The version increases with every change to a node's load.
  uint64_t version() const { return version_; }
  // Whether ForEachChangedSince() may be called with that version, and would cost less than a look
  // at every node.
  bool IsRecent(uint64_t version) const {
    return version != 0 && version_ - version < std::min<size_t>(kLogSize, loads_.size());
  }
  template <typename Visit>
  void ForEachChangedSince(uint64_t version, Visit visit) const {
    for (; version < version_; ++version) visit(log_[version % kLogSize]);
  }

 private:
  static constexpr size_t kLogSize = 4096;

  // Logs a change to the node, and returns its load for the caller to change.
  NodeLoad& Change(NodeId node);
  void CopyToColumns(NodeId node);

  std::vector<NodeLoad> loads_;
  ResourceColumns cpu_;
  ResourceColumns memory_;
  // For each port number, and each HostPort with that number, how many pods use it on each node.
  absl::flat_hash_map<int, absl::btree_map<HostPort, Counts>> ports_;
  std::vector<NodeId> log_ = std::vector<NodeId>(kLogSize);
  uint64_t version_ = 0;
};

}  // namespace pinnace::scheduler
