#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

#include "libs/object/selector.h"
#include "services/scheduler/index/node_set.h"

namespace pinnace::scheduler {

// One value of a node label, interned. An id is used again once no node has the value.
using DomainId = uint32_t;
inline constexpr DomainId kNoDomain = 0;

// How one label key divides the nodes into domains, one for each value.
class Topology {
 public:
  explicit Topology(absl::string_view key) : key_(key) {}

  // A node is in at most one domain.
  void Add(NodeId node, absl::string_view value);
  void Remove(NodeId node);

  absl::string_view key() const { return key_; }
  // The nodes that have the label.
  const NodeSet& labelled() const { return labelled_; }
  // Every domain id in use is below this limit.
  DomainId domain_limit() const { return nodes_in_.size(); }
  // DomainOf() and Find() return kNoDomain if there is no such domain.
  DomainId DomainOf(NodeId node) const {
    return node < domain_of_.size() ? domain_of_[node] : kNoDomain;
  }
  DomainId Find(absl::string_view value) const;
  const std::string& ValueOf(DomainId domain) const { return values_[domain]; }
  // The set is empty for kNoDomain, and for an id that is not in use.
  const SparseNodeSet& NodesIn(DomainId domain) const { return nodes_in_[domain]; }

  // The labelled nodes whose value meets a requirement on this key.
  NodeSet NodesMeeting(const Requirement& requirement) const;

 private:
  absl::string_view key_;
  NodeSet labelled_;
  std::vector<DomainId> domain_of_;
  std::vector<SparseNodeSet> nodes_in_ = std::vector<SparseNodeSet>(1);
  std::vector<std::string> values_ = std::vector<std::string>(1);
  absl::flat_hash_map<std::string, DomainId> ids_;
  std::vector<DomainId> free_ids_;
};

}  // namespace pinnace::scheduler
