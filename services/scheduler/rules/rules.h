#pragma once

#include <memory>

#include "services/scheduler/index/cluster_index.h"
#include "services/scheduler/rules/rule.h"

// Each rule has a file of its own, which opens with its policy. The index must outlive the rule.
namespace pinnace::scheduling {

std::unique_ptr<Rule> MakeNodeUnschedulable(const ClusterIndex& index);
std::unique_ptr<Rule> MakeNodeName(const ClusterIndex& index);
std::unique_ptr<Rule> MakeTaintToleration(const ClusterIndex& index);
std::unique_ptr<Rule> MakeNodeAffinity(const ClusterIndex& index);
std::unique_ptr<Rule> MakeNodePorts(const ClusterIndex& index);
std::unique_ptr<Rule> MakeNodeResourcesFit(const ClusterIndex& index);
std::unique_ptr<Rule> MakePodTopologySpread(const ClusterIndex& index);
// `hard_affinity_weight` is how strongly a placed pod draws those to which it requires affinity.
std::unique_ptr<Rule> MakeInterPodAffinity(const ClusterIndex& index, int hard_affinity_weight);
std::unique_ptr<Rule> MakeBalancedAllocation(const ClusterIndex& index);

}  // namespace pinnace::scheduling
