#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

#include "libs/object/object.h"
#include "libs/object/selector.h"
#include "pinnace/v1/placement.pb.h"
#include "services/scheduler/index/node_set.h"
#include "services/scheduler/index/pool.h"
#include "services/scheduler/index/topology.h"

namespace pinnace::scheduler {

// The nodes by name, label and taint. A name can have an id while there is no such Node, because
// pods may be bound to a node that has gone or has not been seen yet. Such an id is in no NodeSet.
class NodeTable {
 public:
  struct TaintedNodes {
    v1::Taint taint;
    SparseNodeSet nodes;
  };
  // The nodes that have each taint, by the taint's key, value and effect.
  using Taints = absl::btree_map<std::tuple<std::string, std::string, std::string>, TaintedNodes>;

  // Returns the id of a node's name, and assigns one if the name has none yet.
  NodeId Reserve(absl::string_view name);
  // Frees the id of a name that has no Node.
  void Release(NodeId id);
  // Sets or, with null, removes the Node. Parses only what differs from the last version. Returns
  // whether the taints or the cordon changed.
  bool Set(NodeId id, ObjectPtr node);
  // Returns the domains of a label key, even if no node has that label. All users of a key share
  // one Topology.
  std::shared_ptr<Topology> TopologyOf(absl::string_view key);

  std::optional<NodeId> Find(absl::string_view name) const;
  const std::string& name(NodeId id) const { return slots_[id].name; }
  // Returns null while there is no such Node.
  const ObjectPtr& object(NodeId id) const { return slots_[id].object; }
  // Every id in use is below this limit.
  NodeId id_limit() const { return slots_.size(); }

  const NodeSet& all() const { return all_; }
  const NodeSet& cordoned() const { return cordoned_; }
  const Taints& taints() const { return taints_; }
  NodeSet NodesMeeting(const Requirement& requirement) const;
  // Returns a set with the node of that name, or an empty set if there is no such Node.
  NodeSet NodesNamed(absl::string_view name) const;

  size_t entries() const { return ids_.size() + topologies_.size() + taints_.size(); }

 private:
  struct Slot {
    std::string name;
    ObjectPtr object;
    std::vector<std::shared_ptr<Topology>> topologies;
    std::vector<Taints::key_type> taints;
  };

  void SetLabels(NodeId id, const Labels& labels);
  // Returns whether the taints or the cordon changed.
  bool SetSpec(NodeId id, absl::string_view spec_bytes);

  Pool<Topology> topologies_;
  std::vector<Slot> slots_;
  absl::flat_hash_map<std::string, NodeId> ids_;
  std::vector<NodeId> free_ids_;
  NodeSet all_;
  NodeSet cordoned_;
  Taints taints_;
};

}  // namespace pinnace::scheduler
