#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <absl/strings/string_view.h>

#include "services/scheduler/index/counts.h"
#include "services/scheduler/index/node_set.h"
#include "services/scheduler/index/node_table.h"
#include "services/scheduler/index/pod_sets.h"
#include "services/scheduler/index/pool.h"
#include "services/scheduler/index/signal.h"
#include "services/scheduler/index/topology.h"

namespace pinnace::scheduler {

// How many pods of some sort are on each node, and in each domain of one topology key. It is kept
// current as pods come and go, and shared by all templates that need the same numbers.
class Tally {
 public:
  // Which pods a tally counts.
  enum class Role {
    kMembers,           // The pods in the set.
    kLiveMembers,       // The pods in the set that are not terminating.
    kWithAntiAffinity,  // The pods that have required anti-affinity to the set.
    kWithAffinity,      // The pods that have required affinity to the set.
    kWithPreference,    // The pods with a preferred term about the set, for or against.
  };
  struct Definition {
    std::shared_ptr<PodSet> set;
    std::shared_ptr<Topology> topology;
    Role role;
    int weight;
  };

  // The tally raises `first_signal` when a count rises, and the next signal when one falls.
  Tally(Definition definition, uint64_t first_signal, const SignalHandler& raise);
  Tally(const Tally&) = delete;
  ~Tally();

  // A node's labels must not change while pods are counted on it.
  void Add(NodeId node, int pods);

  const PodSet& set() const { return *definition_.set; }
  const Topology& topology() const { return *definition_.topology; }
  Role role() const { return definition_.role; }
  int weight() const { return definition_.weight; }

  const Counts& by_node() const { return by_node_; }
  // These counts leave out the pods on nodes that lack the topology key.
  const Counts& by_domain() const { return by_domain_; }
  // Returns every node of every domain that has a counted pod.
  NodeSet NodesNear() const;

  Signal rose() const { return Signal{first_signal_}; }
  Signal fell() const { return Signal{first_signal_ + 1}; }

 private:
  const Definition definition_;
  const uint64_t first_signal_;
  const SignalHandler& raise_;
  Counts by_node_;
  Counts by_domain_;
};

using TallyPtr = std::shared_ptr<Tally>;

// Makes tallies, and must outlive them.
class TallyPool {
 public:
  TallyPool(NodeTable& nodes, const SignalHandler& raise) : nodes_(nodes), raise_(raise) {}

  TallyPtr Get(std::shared_ptr<PodSet> set, absl::string_view topology_key, Tally::Role role,
               int weight = 0);
  size_t size() const { return pool_.size(); }

 private:
  NodeTable& nodes_;
  const SignalHandler& raise_;
  Pool<Tally> pool_;
  uint64_t next_signal_ = static_cast<uint64_t>(Signal::kFirstOfTallies);
};

}  // namespace pinnace::scheduler
