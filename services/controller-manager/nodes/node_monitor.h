#pragma once

#include <optional>
#include <string>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/functional/any_invocable.h>
#include <absl/strings/string_view.h>

#include "libs/base/environment.h"
#include "services/controller-manager/nodes/node_plan.h"

namespace pinnace::controller_manager {

// Judges from heartbeats which nodes are silent, and whether it is safe to evict from the nodes
// that are not ready. It times everything itself, so the nodes' clocks do not matter.
//
// When all nodes fail together the fault is more likely ours, and pods have nowhere to go. So:
//  - While no node is ready, evictions are suspended.
//  - None begins unless a ready node has just been heard. That covers the moments in which nodes
//    that fell silent together reach the ends of their graces one after another.
//  - Once a first node is back, the others get one more grace, which starts again as each returns.
class NodeMonitor {
 public:
  // `on_change` is told of each node for which IsSilent() or policy() may call for something new.
  NodeMonitor(Executor& executor, absl::AnyInvocable<void(const std::string& node)> on_change);

  // Gives every node a full grace from now. Until then, and after Pause(), none is silent.
  void Resume(absl::Duration grace);
  void Pause();

  // Adds the node if it is new.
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
  void AwaitOthers();
  void AnnouncePolicy();

  Executor& executor_;
  absl::AnyInvocable<void(const std::string&)> on_change_;
  std::optional<absl::Duration> grace_;  // Absent while paused.
  absl::btree_map<std::string, Health> nodes_;
  int ready_nodes_ = 0;

  std::optional<Timer> just_heard_;            // Present while a ready node's heartbeat is fresh.
  std::optional<Timer> awaiting_;              // Present while the others have their extra grace.
  absl::flat_hash_set<std::string> returned_;  // Each prolongs it once, even if it flaps.
  EvictionPolicy announced_ = EvictionPolicy::kSuspend;
};

}  // namespace pinnace::controller_manager
