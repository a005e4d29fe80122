#pragma once

#include <string>

#include <absl/container/btree_map.h>
#include <absl/functional/any_invocable.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/base/executor.h"

namespace pinnace::controller_manager {

// Spares the pods of nodes that are still booting after the whole cluster has been down.
//
// A node that was last heard before this process started is either dead or slow to boot. The other
// nodes' Leases show which of the two it is. If one of their agents has been running since before
// that last heartbeat, then the cluster stayed up and the node died. If they have all started
// since, the cluster was down, and the node is awaited: it is marked and tainted NoSchedule as
// usual, but nothing is evicted.
//
// The wait for a node ends when it has been back for one node grace and is ready, when it falls
// silent again, or when the startup grace is over.
//
// The decision compares the clocks of two nodes. They need only agree to within the length of the
// outage.
class ColdStart {
 public:
  // What a node's Lease says.
  struct Heartbeat {
    absl::Time agent_started;
    absl::Time renewed;
  };

  // `on_release` is called for each node that stops being awaited.
  ColdStart(Executor& executor, absl::AnyInvocable<void(const std::string& node)> on_release);

  // Begins to await the nodes, given when each was last heard. A second call, as after a restore,
  // first releases the nodes that are still awaited.
  void Begin(const absl::btree_map<std::string, absl::Time>& last_heard, absl::Duration node_grace,
             absl::Duration startup_grace);
  void OnHeartbeat(absl::string_view node, const Heartbeat& heartbeat, bool ready);
  // Notes that the node has been silent for a whole grace.
  void OnSilent(absl::string_view node);

  bool Awaits(absl::string_view node) const { return awaited_.contains(node); }
  bool over() const { return awaited_.empty(); }

 private:
  struct Awaited {
    absl::Time last_heard;  // As given to Begin().
    bool back = false;      // Whether the node has been heard since Begin().
  };

  void ReleaseAll() { ReleaseHeardSince(absl::InfinitePast()); }
  void ReleaseHeardSince(absl::Time time);
  void Release(const std::string& node);

  Executor& executor_;
  absl::AnyInvocable<void(const std::string&)> on_release_;
  absl::Duration node_grace_;
  absl::btree_map<std::string, Awaited> awaited_;
  // The earliest start among the agents that have been heard since Begin().
  absl::Time earliest_agent_start_ = absl::InfiniteFuture();
  Timer deadline_;  // Ends the startup grace.
};

}  // namespace pinnace::controller_manager
