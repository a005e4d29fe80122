#pragma once

#include <optional>
#include <vector>

#include "pinnace/v1/deployment.pb.h"

// How large each of a Deployment's ReplicaSets should be. This is arithmetic alone.
namespace pinnace::controller_manager {

// One ReplicaSet.
struct ReplicaCounts {
  int size = 0;       // Its spec.replicas.
  int pods = 0;       // Its status.replicas, which leaves out pods that are being deleted.
  int available = 0;  // How many of those are available.
  // Its annotations of these names: the Deployment's replicas, and those plus its surge, when the
  // set was last scaled.
  std::optional<int> desired_replicas;
  std::optional<int> max_replicas;
};

struct Rollout {
  static Rollout Of(const v1::DeploymentSpec& spec);

  int max_replicas() const;  // Replicas plus surge.
  // Whether spec.replicas has changed since an active ReplicaSet was scaled.
  bool IsScalingEvent() const;
  // The present size of each set.
  std::vector<int> Sizes() const;

  int replicas = 0;
  int max_surge = 0;
  int max_unavailable = 0;
  bool rolling = false;
  std::vector<ReplicaCounts> sets;  // The oldest first.
  std::optional<size_t> new_set;    // The one with the Deployment's template.
};

// The size of each set after one step of a rolling update. The new set grows by as much as the
// surge allows. If it cannot, the old ones shrink, first by their unavailable pods, as far as
// availability allows.
//
// A shrunk set counts with the pods that it still has. So the bounds hold for the pods themselves,
// however late the ReplicaSets' controller is.
std::vector<int> NextSizes(const Rollout& rollout);

// The size of each set after a change of spec.replicas, which is spread over the active sets in
// proportion to their sizes, so that scaling neither hastens nor undoes a rollout.
std::vector<int> ScaledSizes(const Rollout& rollout);

}  // namespace pinnace::controller_manager
