#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "pinnace/v1/deployment.pb.h"

// The arithmetic of a Deployment: how large each of its ReplicaSets should be.
namespace pinnace::controller_manager {

// The numbers of one ReplicaSet.
struct ReplicaCounts {
  int size = 0;       // spec.replicas.
  int pods = 0;       // status.replicas, which leaves out pods that are being deleted.
  int available = 0;  // status.availableReplicas.
  // The Deployment's replicas when the ReplicaSet was last scaled, from its annotations.
  std::optional<int> desired_replicas;
  // The Deployment's replicas plus its surge when the ReplicaSet was last scaled.
  std::optional<int> max_replicas;
};

// The numbers of one Deployment.
struct Rollout {
  // Returns a rollout without ReplicaSets, with maxSurge and maxUnavailable resolved to pod counts.
  static Rollout Of(int replicas, const v1::DeploymentStrategy& strategy);

  // The most pods that may exist, and the fewest that must be available.
  int max_replicas() const;
  int min_available() const { return replicas - max_unavailable; }
  // Returns whether spec.replicas has changed since an active ReplicaSet was last scaled. A
  // ReplicaSet is active if its size is not zero.
  bool IsScalingEvent() const;
  // Returns the present size of each ReplicaSet, in the order of `sets`.
  std::vector<int> Sizes() const;

  int replicas = 0;
  int max_surge = 0;
  int max_unavailable = 0;
  bool rolling = false;             // Whether the strategy is RollingUpdate, and not Recreate.
  std::vector<ReplicaCounts> sets;  // The oldest first.
  std::optional<size_t> new_set;    // The index in `sets` of the new ReplicaSet.
};

// Returns the size of each ReplicaSet after one step of a rolling update. The new ReplicaSet grows
// by as much as maxSurge allows. If it cannot grow, the old ones shrink as far as maxUnavailable
// allows, first by their unavailable pods.
//
// A ReplicaSet that was scaled down counts with the pods that it still has. So the bounds hold for
// the pods themselves, however late the ReplicaSet controller is.
std::vector<int> NextSizes(const Rollout& rollout);

// Returns the size of each ReplicaSet after a change of spec.replicas. The change is spread over
// the active ReplicaSets in proportion to their sizes, so that scaling neither hastens nor undoes a
// rollout.
std::vector<int> ScaledSizes(const Rollout& rollout);

}  // namespace pinnace::controller_manager
