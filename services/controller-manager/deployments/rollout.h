#pragma once

#include <optional>
#include <vector>

#include <absl/time/time.h>

#include "pinnace/v1/deployment.pb.h"

// How large each of a Deployment's ReplicaSets should be. This is arithmetic alone.
namespace pinnace {

struct Version {
  int size = 0;       // Its spec.replicas.
  int pods = 0;       // That it has, not counting those that are being deleted.
  int available = 0;  // Of those.
  // The Deployment's replicas, and those plus its surge, when it was last sized.
  std::optional<int> sized_for;
  std::optional<int> sized_for_most;
};

struct Rollout {
  static Rollout Of(const v1::DeploymentSpec& spec);

  int most() const;  // Replicas plus surge.
  // Whether spec.replicas has changed under a version that has pods.
  bool IsRescaled() const;

  int replicas = 0;
  int max_surge = 0;
  int max_unavailable = 0;
  bool rolling = false;
  std::vector<Version> versions;  // The oldest first.
  std::optional<size_t> newest;   // The one with the Deployment's template.
};

// Each of these gives a size for each version.

// One step of a rolling update. The new version grows by as much as the surge allows. If it cannot,
// the old ones shrink, first by their unavailable pods, as far as availability allows.
//
// A shrunk version counts with the pods that it still has. So the bounds hold for the pods
// themselves, however late the ReplicaSets' controller is.
std::vector<int> NextSizes(const Rollout& rollout);

// Spreads a change of spec.replicas over the versions that have pods, in proportion to their sizes,
// so that scaling neither hastens nor undoes a rollout.
std::vector<int> RescaledSizes(const Rollout& rollout);

}  // namespace pinnace
