#include "services/scheduler/plugins.h"

namespace pinnace::scheduler {
namespace {

constexpr unsigned kFilters = kPreFilter | kFilter;
constexpr unsigned kScores = kPreScore | kScore;

constexpr Plugin kPlugins[] = {
    {"SchedulingGates", kPreEnqueue},
    {"PrioritySort", kQueueSort},
    {"NodeUnschedulable", kFilter, MakeNodeUnschedulable},
    {"NodeName", kFilter, MakeNodeName},
    {"TaintToleration", kFilter | kScores, MakeTaintToleration, 3, kPreScore},
    {"NodeAffinity", kFilters | kScores, MakeNodeAffinity, 2},
    {"NodePorts", kFilters, MakeNodePorts, 1, kPreFilter},
    {"NodeResourcesFit", kFilters | kScores, MakeNodeResourcesFit, 1, kPreFilter},
    {"VolumeRestrictions", kFilters, nullptr, 1, kPreFilter},
    {"NodeVolumeLimits", kFilters},
    {"VolumeBinding", kFilters | kScores | kReserve | kPreBind, MakeVolumeBinding, 1, kPreFilter},
    {"VolumeZone", kFilters},
    {"PodTopologySpread", kFilters | kScores, MakePodTopologySpread, 2, kPreFilter | kPreScore},
    {"InterPodAffinity", kFilters | kScores, MakeInterPodAffinity, 2, kPreFilter | kPreScore},
    {"DynamicResources", kPreEnqueue | kFilters | kPostFilter | kReserve | kPreBind},
    {"DefaultPreemption", kPreEnqueue | kPostFilter},
    {"NodeResourcesBalancedAllocation", kScores, MakeBalancedAllocation},
    {"ImageLocality", kScore, MakeImageLocality},
    {"DefaultBinder", kBind},
};

}  // namespace

absl::Span<const Plugin> AllPlugins() { return kPlugins; }

const Plugin* FindPlugin(absl::string_view name) {
  for (const Plugin& plugin : kPlugins) {
    if (plugin.name == name) return &plugin;
  }
  return nullptr;
}

}  // namespace pinnace::scheduler
