#include "services/scheduler/index/node_loads.h"

#include <utility>

namespace pinnace::scheduler {

Usage NodeLoad::Of(absl::string_view resource) const {
  if (resource == "cpu") return {cpu, allocatable.cpu};
  if (resource == "memory") return {memory, allocatable.memory};
  const auto requested = other_requested.find(resource);
  const auto offered = other_allocatable.find(resource);
  return {requested == other_requested.end() ? 0 : requested->second,
          offered == other_allocatable.end() ? 0 : offered->second};
}

NodeLoad& NodeLoads::Change(NodeId node) {
  log_[version_ % kLogSize] = node;
  ++version_;
  if (loads_.size() <= node) loads_.resize(node + 1);
  return loads_[node];
}

void NodeLoads::CopyToColumns(NodeId node) {
  const NodeLoad& load = loads_[node];
  const auto copy = [&](ResourceColumns& columns, int64_t whole, absl::int128 used,
                        absl::int128 padded) {
    for (auto* column : {&columns.whole, &columns.used, &columns.padded}) {
      column->resize(loads_.size());
    }
    const auto [least, most] = std::minmax<absl::int128>({whole, used, padded});
    const bool plain = load.pods < load.max_pods && least >= 0 && most < ResourceColumns::kLimit;
    columns.whole[node] = plain ? static_cast<double>(whole) : 0;
    columns.used[node] = plain ? static_cast<double>(used) : 0;
    columns.padded[node] = plain ? static_cast<double>(padded) : 0;
  };
  copy(cpu_, load.allocatable.cpu, load.cpu, load.padded_cpu);
  copy(memory_, load.allocatable.memory, load.memory, load.padded_memory);
}

void NodeLoads::SetAllocatable(NodeId node, Amounts allocatable) {
  NodeLoad& load = Change(node);
  load.allocatable = TakeCpuAndMemory(allocatable);
  load.max_pods = allocatable["pods"];
  load.other_allocatable = std::move(allocatable);
  CopyToColumns(node);
}

void NodeLoads::Add(NodeId node, const Requests& requests, absl::Span<const HostPort> ports,
                    int pods) {
  const absl::int128 times = pods;
  NodeLoad& load = Change(node);
  load.pods += pods;
  load.cpu += times * requests.exact.cpu;
  load.memory += times * requests.exact.memory;
  load.padded_cpu += times * requests.padded_placed.cpu;
  load.padded_memory += times * requests.padded_placed.memory;
  CopyToColumns(node);
  for (const auto& [name, amount] : requests.others) {
    absl::int128& requested = load.other_requested[name];
    requested += times * amount;
    if (requested == 0) load.other_requested.erase(name);
  }
  for (const HostPort& port : ports) {
    auto& claims = ports_[port.port];
    claims[port].Add(node, pods);
    if (claims[port].empty()) claims.erase(port);
    if (claims.empty()) ports_.erase(port.port);
  }
}

NodeSet NodeLoads::NodesInConflictWith(const HostPort& port) const {
  NodeSet nodes;
  const auto claims = ports_.find(port.port);
  if (claims == ports_.end()) return nodes;
  for (const auto& [claim, holders] : claims->second) {
    if (!claim.ConflictsWith(port)) continue;
    for (const auto& [node, count] : holders) nodes.Insert(node);
  }
  return nodes;
}

}  // namespace pinnace::scheduler
