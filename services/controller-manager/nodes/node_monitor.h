#pragma once

#include <optional>
#include <string>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/functional/any_invocable.h>
#include <absl/strings/string_view.h>

#include "libs/base/executor.h"
#include "services/controller-manager/nodes/node_plan.h"

namespace pinnace::controller_manager {

// Judges from heartbeats which nodes are silent, and whether it is safe to evict from the nodes
// that are not ready. The monitor times everything itself, so the nodes' clocks do not matter.
//
// When all nodes fail together, the fault is more likely the control plane's, and pods have nowhere
// to go. So:
//  - While no node is ready, evictions are suspended.
//  - No eviction begins unless a ready node has just been heard. That covers the moments in which
//    nodes that fell silent together reach the ends of their graces one after another.
//  - Once a first node is back, the others get one extra grace, which starts again as each returns.
class NodeMonitor {
 public:
  // `on_change` is called for each node that needs another sync, because it has fallen silent or
  // because policy() has changed.
  NodeMonitor(Executor& executor, absl::AnyInvocable<void(const std::string& node)> on_change);

  // Gives every node a full grace from now. No node is silent before the first call, or from
  // Pause() until the next call.
  void Resume(absl::Duration grace);
  void Pause();

  // Notes whether the node is ready, and adds the node if it is new.
  void SetReady(absl::string_view node, bool ready);
  void Remove(absl::string_view node);
  void OnHeartbeat(absl::string_view node);

  bool IsSilent(absl::string_view node) const;
  EvictionPolicy policy() const;

 private:
  struct Health {
    bool ready = false;
    bool silent = false;
    Timer deadline;
  };

  void StartGrace(const std::string& node, Health& health);
  void StartExtraGrace();
  void NotifyIfPolicyChanged();

  Executor& executor_;
  absl::AnyInvocable<void(const std::string&)> on_change_;
  std::optional<absl::Duration> grace_;  // Absent while paused.
  absl::btree_map<std::string, Health> nodes_;
  int ready_nodes_ = 0;

  // Present while a ready node's last heartbeat is fresh.
  std::optional<Timer> just_heard_;
  // Present while the nodes that have not returned have their extra grace.
  std::optional<Timer> extra_grace_;
  // The nodes that have restarted the extra grace. Each may do so once, even if it flaps.
  absl::flat_hash_set<std::string> returned_;
  // The policy as NotifyIfPolicyChanged() last saw it.
  EvictionPolicy last_policy_ = EvictionPolicy::kSuspend;
};

}  // namespace pinnace::controller_manager
