#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "pinnace/v1/placement.pb.h"
#include "services/scheduler/index/pod_template.h"

// The arguments that a profile can give to the rules. Each default is kube-scheduler's.
namespace pinnace::scheduler {

struct ScoredResource {
  std::string name;
  int64_t weight = 1;
};
using ScoredResources = std::vector<ScoredResource>;

struct FitOptions {
  enum class Strategy { kLeastAllocated, kMostAllocated, kRequestedToCapacityRatio };
  struct Point {
    int64_t utilization = 0;  // From 0 to 100.
    int64_t score = 0;        // From 0 to 100.
  };

  // Whether the filter ignores the resource. Only an extended resource can be ignored.
  bool Ignores(absl::string_view resource) const;

  Strategy strategy = Strategy::kLeastAllocated;
  ScoredResources resources = {{"cpu"}, {"memory"}};
  std::vector<Point> shape;  // For kRequestedToCapacityRatio, by increasing utilization.
  std::vector<std::string> ignored;
  std::vector<std::string> ignored_groups;
};

struct PodAffinityOptions {
  // hardPodAffinityWeight: the score weight of a placed pod's required affinity to the new pod.
  int hard_weight = 1;
  // ignorePreferredTermsOfExistingPods: a pod with no preferred terms of its own gets no score.
  bool only_if_preferring = false;
};

struct RuleOptions {
  v1::NodeAffinity added_affinity;
  FitOptions fit;
  ScoredResources balanced = {{"cpu"}, {"memory"}};
  PodAffinityOptions pod_affinity;
  DefaultSpread default_spread = DefaultSpread::System();
};

}  // namespace pinnace::scheduler
