#pragma once

#include <memory>
#include <string>
#include <vector>

#include "libs/object/well_known.h"
#include "services/scheduler/index/cluster_index.h"
#include "services/scheduler/rules/options.h"
#include "services/scheduler/rules/rule.h"

namespace pinnace::scheduler {

// How to place the pods that have one spec.schedulerName. Rules are named after their plugins.
struct ProfileConfig {
  struct Weighted {
    std::string rule;
    int weight = 1;
  };

  // kube-scheduler's default profile.
  static ProfileConfig Default();

  std::string scheduler_name = kDefaultScheduler;
  std::vector<std::string> pre_filters;
  std::vector<std::string> filters;  // In order.
  std::vector<Weighted> scorers;
  bool preempts = true;
  RuleOptions options;
};

// The rules that a config names, made for one index.
struct Profile {
  struct Scorer {
    const Rule* rule;
    int weight;
  };

  ProfileConfig config;
  std::vector<std::unique_ptr<Rule>> rules;
  std::vector<const Rule*> pre_filters;
  std::vector<const Rule*> filters;
  std::vector<Scorer> scorers;
};

// The index must outlive the profile.
Profile MakeProfile(const ClusterIndex& index, ProfileConfig config = ProfileConfig::Default());

// Returns null if no profile has that name.
const Profile* FindProfile(const std::vector<Profile>& profiles, absl::string_view scheduler_name);

}  // namespace pinnace::scheduler
