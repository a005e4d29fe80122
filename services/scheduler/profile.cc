#include "services/scheduler/profile.h"

#include "libs/api/well_known.h"
#include "services/scheduler/rules/rules.h"

namespace pinnace::scheduling {

Profile DefaultProfile(const ClusterIndex& index) {
  Profile profile{.scheduler_name = kDefaultScheduler};
  profile.rules.push_back({MakeNodeUnschedulable(index)});
  profile.rules.push_back({MakeNodeName(index)});
  profile.rules.push_back({MakeTaintToleration(index), 3});
  profile.rules.push_back({MakeNodeAffinity(index), 2});
  profile.rules.push_back({MakeNodePorts(index)});
  profile.rules.push_back({MakeNodeResourcesFit(index), 1});
  profile.rules.push_back({MakePodTopologySpread(index), 2});
  profile.rules.push_back({MakeInterPodAffinity(index, /*hard_affinity_weight=*/1), 2});
  profile.rules.push_back({MakeBalancedAllocation(index), 1});
  return profile;
}

}  // namespace pinnace::scheduling
