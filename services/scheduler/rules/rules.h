#pragma once

#include <memory>

#include "services/scheduler/index/cluster_index.h"
#include "services/scheduler/rules/options.h"
#include "services/scheduler/rules/rule.h"

// Each rule has a file of its own, which opens with its policy. The index must outlive the rule.
namespace pinnace::scheduler {

using RuleMaker = std::unique_ptr<Rule>(const ClusterIndex& index, const RuleOptions& options);

RuleMaker MakeNodeUnschedulable;
RuleMaker MakeNodeName;
RuleMaker MakeTaintToleration;
RuleMaker MakeNodeAffinity;
RuleMaker MakeNodePorts;
RuleMaker MakeNodeResourcesFit;
RuleMaker MakeVolumeBinding;
RuleMaker MakePodTopologySpread;
RuleMaker MakeInterPodAffinity;
RuleMaker MakeBalancedAllocation;
RuleMaker MakeImageLocality;

}  // namespace pinnace::scheduler
