#include "tools/drill/clusters/virtual_target_cluster.h"

#include <optional>
#include <string>

#include "libs/object/well_known.h"
#include "tools/inspect/workload_index.h"

namespace pinnace::drill {
namespace {

// The share of messages that is lost. It is high enough that seeds differ in what is retried, and
// too low for a node to miss a whole grace period.
constexpr double kUsualLoss = 0.002;

}  // namespace

VirtualTargetCluster::VirtualTargetCluster(const ClusterSpec& cluster_spec, uint64_t seed)
    : cluster_({.nodes = 0,
                .seed = seed,
                .node_grace = cluster_spec.timings.node_grace,
                .eviction_delay = cluster_spec.timings.eviction_delay,
                .loss = kUsualLoss}) {
  for (const v1::Node& node : cluster_spec.nodes) cluster_.AddNode(node);
  cluster_.Settle();
}

void VirtualTargetCluster::Observe(Observer observer) {
  for (const Kind* kind : inspect::WorkloadIndex::Kinds()) {
    for (const auto& [key, object] : cluster_.disk().objects(*kind)) observer(nullptr, object);
  }
  cluster_.Observe(std::move(observer));
}

absl::Status VirtualTargetCluster::Inject(const std::vector<v1::Fault>& faults) {
  absl::Status status;
  for (const v1::Fault& fault : faults) {
    if (fault.type() != v1::Fault::STOP) {
      status.Update(cluster_.Inject(fault));
    } else if (const std::optional<std::string> node = NodeOfTarget(fault.target())) {
      cluster_.StopNode(*node);
    } else {
      cluster_.Kill(fault.target());
    }
  }
  return status;
}

absl::Status VirtualTargetCluster::Heal(const v1::Fault& fault) {
  if (fault.type() != v1::Fault::STOP) return cluster_.Heal(fault.target());
  cluster_.Start(ProcessOf(fault));
  constexpr absl::Duration kTimeToLoad = absl::Milliseconds(10);
  if (fault.target() == kApiServerName) cluster_.RunFor(kTimeToLoad);
  return absl::OkStatus();
}

}  // namespace pinnace::drill
