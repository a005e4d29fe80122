#include "services/controller-manager/nodes/node_monitor.h"

#include <utility>

namespace pinnace::controller_manager {
namespace {

// Returns how long a heartbeat counts as fresh: 1.5 renewal periods. A grace is 4 periods, so that
// is 3/8 of the grace. A live node was heard within one period. A node that died within a period of
// another, whose grace has now ended, was last heard two periods ago or more.
absl::Duration Freshness(absl::Duration grace) { return grace * 3 / 8; }

}  // namespace

NodeMonitor::NodeMonitor(Executor& executor,
                         absl::AnyInvocable<void(const std::string& node)> on_change)
    : executor_(executor), on_change_(std::move(on_change)) {}

void NodeMonitor::Resume(absl::Duration grace) {
  grace_ = grace;
  for (auto& [node, health] : nodes_) StartGrace(node, health);
  StartExtraGrace();
  NotifyIfPolicyChanged();
}

void NodeMonitor::Pause() {
  grace_.reset();
  just_heard_.reset();
  for (auto& [node, health] : nodes_) health = {.ready = health.ready};
}

void NodeMonitor::SetReady(absl::string_view node, bool ready) {
  const auto [entry, added] = nodes_.try_emplace(std::string(node));
  Health& health = entry->second;
  if (added) StartGrace(entry->first, health);
  if (health.ready == ready) return;
  health.ready = ready;
  ready_nodes_ += ready ? 1 : -1;
  const bool first_back = ready && ready_nodes_ == 1;
  if (first_back) returned_.clear();
  const bool another_back = ready && !added && extra_grace_.has_value();
  if (first_back || another_back) {
    if (returned_.emplace(node).second) StartExtraGrace();
  }
  NotifyIfPolicyChanged();
}

void NodeMonitor::Remove(absl::string_view node) {
  SetReady(node, /*ready=*/false);
  nodes_.erase(node);
}

void NodeMonitor::OnHeartbeat(absl::string_view node) {
  const auto entry = nodes_.find(node);
  if (entry == nodes_.end() || !grace_) return;
  StartGrace(entry->first, entry->second);
  if (!entry->second.ready) return;
  just_heard_ = executor_.RunAfter(Freshness(*grace_), [this] {
    just_heard_.reset();
    NotifyIfPolicyChanged();
  });
  NotifyIfPolicyChanged();
}

bool NodeMonitor::IsSilent(absl::string_view node) const {
  const auto entry = nodes_.find(node);
  return entry != nodes_.end() && entry->second.silent;
}

EvictionPolicy NodeMonitor::policy() const {
  if (ready_nodes_ == 0) return EvictionPolicy::kSuspend;
  return just_heard_ && !extra_grace_ ? EvictionPolicy::kEvict : EvictionPolicy::kWait;
}

// The grace is timed in two halves. If this process stalls, only the first half can run out
// meanwhile, and the second half is left for reading the heartbeats that are waiting.
void NodeMonitor::StartGrace(const std::string& node, Health& health) {
  if (!grace_) return;
  health.silent = false;
  const absl::Duration half = *grace_ / 2;
  health.deadline = executor_.RunAfter(half, [this, node, half] {
    nodes_.at(node).deadline = executor_.RunAfter(half, [this, node] {
      nodes_.at(node).silent = true;
      on_change_(node);
    });
  });
}

void NodeMonitor::StartExtraGrace() {
  if (!grace_) return;
  extra_grace_ = executor_.RunAfter(*grace_, [this] {
    extra_grace_.reset();
    returned_.clear();
    NotifyIfPolicyChanged();
  });
}

void NodeMonitor::NotifyIfPolicyChanged() {
  const EvictionPolicy current = policy();
  if (current == last_policy_) return;
  last_policy_ = current;
  if (current == EvictionPolicy::kWait) return;  // Waiting changes no taint.
  for (const auto& [node, health] : nodes_) {
    if (!health.ready) on_change_(node);
  }
}

}  // namespace pinnace::controller_manager
