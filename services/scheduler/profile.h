#pragma once

#include <memory>
#include <string>
#include <vector>

#include "services/scheduler/index/cluster_index.h"
#include "services/scheduler/rules/rule.h"

namespace pinnace::scheduling {

// How to place the pods that have one spec.schedulerName.
struct Profile {
  struct Entry {
    std::unique_ptr<Rule> rule;
    int weight = 0;  // Multiplies its score. With 0 it only filters.
  };

  std::string scheduler_name;
  std::vector<Entry> rules;  // In the order in which they filter.
};

// "default-scheduler", with kube-scheduler's order and weights. The index must outlive it.
Profile DefaultProfile(const ClusterIndex& index);

}  // namespace pinnace::scheduling
