#include "services/scheduler/index/node_table.h"

#include <utility>

#include <absl/algorithm/container.h>

#include "pinnace/v1/node.pb.h"

namespace pinnace::scheduler {

NodeId NodeTable::Reserve(absl::string_view name) {
  if (const std::optional<NodeId> known = Find(name)) return *known;
  if (free_ids_.empty()) {
    free_ids_.push_back(id_limit());
    slots_.emplace_back();
  }
  const NodeId id = free_ids_.back();
  free_ids_.pop_back();
  slots_[id].name = std::string(name);
  ids_.emplace(name, id);
  return id;
}

void NodeTable::Release(NodeId id) {
  ids_.erase(slots_[id].name);
  free_ids_.push_back(id);
}

bool NodeTable::Set(NodeId id, ObjectPtr node) {
  const ObjectPtr before = std::exchange(slots_[id].object, node);
  all_.Set(id, node != nullptr);
  if (node == nullptr) {
    SetLabels(id, Labels());
    return SetSpec(id, {});
  }
  if (before == nullptr || before->labels() != node->labels()) SetLabels(id, node->labels());
  if (before != nullptr && before->spec_bytes() == node->spec_bytes()) return false;
  return SetSpec(id, node->spec_bytes());
}

void NodeTable::SetLabels(NodeId id, const Labels& labels) {
  const auto old_topologies = std::exchange(slots_[id].topologies, {});
  for (const auto& topology : old_topologies) topology->Remove(id);
  for (const auto& [key, value] : labels) {
    slots_[id].topologies.push_back(TopologyOf(key));
    slots_[id].topologies.back()->Add(id, value);
  }
}

bool NodeTable::SetSpec(NodeId id, absl::string_view spec_bytes) {
  const auto spec = Object::Parsed<v1::NodeSpec>(spec_bytes);
  const auto old_taints = std::exchange(slots_[id].taints, {});
  for (const Taints::key_type& key : old_taints) {
    const auto entry = taints_.find(key);
    entry->second.nodes.Erase(id);
    if (entry->second.nodes.empty()) taints_.erase(entry);
  }
  for (const v1::Taint& taint : spec.taints()) {
    const Taints::key_type key(taint.key(), taint.value(), taint.effect());
    if (absl::c_linear_search(slots_[id].taints, key)) continue;
    slots_[id].taints.push_back(key);
    TaintedNodes& entry = taints_[key];
    entry.taint = taint;
    entry.nodes.Insert(id);
  }
  const bool was_cordoned = cordoned_.Contains(id);
  cordoned_.Set(id, spec.unschedulable());
  return was_cordoned != spec.unschedulable() || old_taints != slots_[id].taints;
}

std::shared_ptr<Topology> NodeTable::TopologyOf(absl::string_view key) {
  return topologies_.Get(key, [](absl::string_view kept_key) { return Topology(kept_key); });
}

std::optional<NodeId> NodeTable::Find(absl::string_view name) const {
  const auto found = ids_.find(name);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

NodeSet NodeTable::NodesMeeting(const Requirement& requirement) const {
  const bool accepts_unlabelled = requirement.Accepts(std::nullopt);
  const std::shared_ptr<Topology> topology = topologies_.Find(requirement.key);
  if (topology == nullptr) return accepts_unlabelled ? all_ : NodeSet();
  NodeSet nodes = topology->NodesMeeting(requirement);
  if (accepts_unlabelled) nodes |= all_ - topology->labelled();
  return nodes;
}

NodeSet NodeTable::NodesNamed(absl::string_view name) const {
  NodeSet nodes;
  if (const std::optional<NodeId> id = Find(name); id && all_.Contains(*id)) nodes.Insert(*id);
  return nodes;
}

}  // namespace pinnace::scheduler
