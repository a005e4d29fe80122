#include "tools/drill/stages/virtual_stage.h"

#include "libs/object/well_known.h"

namespace pinnace::drill {
namespace {

// Enough that seeds differ in what is retried, and too little for a node to miss a whole grace.
constexpr double kUsualLoss = 0.002;

}  // namespace

VirtualStage::VirtualStage(const Setting& setting, uint64_t seed)
    : VirtualStage({.nodes = 0,
                    .seed = seed,
                    .node_grace = setting.timings.node_grace,
                    .eviction_delay = setting.timings.eviction_delay,
                    .loss = kUsualLoss},
                   setting.nodes) {}

VirtualStage::VirtualStage(const VirtualCluster::Options& options,
                           const std::vector<v1::Node>& nodes)
    : cluster_(options) {
  for (const v1::Node& node : nodes) cluster_.AddNode(node);
  cluster_.Settle();
}

void VirtualStage::Observe(Observer observer) {
  for (const Kind* kind : inspect::Census::Kinds()) {
    for (const auto& [key, object] : cluster_.disk().objects(*kind)) observer(nullptr, object);
  }
  cluster_.Observe(std::move(observer));
}

absl::Status VirtualStage::Inject(const std::vector<v1::Fault>& faults) {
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

absl::Status VirtualStage::Heal(const v1::Fault& fault) {
  if (fault.type() != v1::Fault::STOP) return cluster_.Heal(fault.target());
  cluster_.Start(ProcessOf(fault));
  constexpr absl::Duration kTimeToLoad = absl::Milliseconds(10);
  if (fault.target() == kApiServerName) cluster_.RunFor(kTimeToLoad);
  return absl::OkStatus();
}

}  // namespace pinnace::drill
