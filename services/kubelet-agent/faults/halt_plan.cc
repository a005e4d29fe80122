#include "services/kubelet-agent/faults/halt_plan.h"

namespace pinnace::kubelet_agent {
namespace {

// Whether the labels are those of a pod that has no start under way.
bool BelongsToPodNotStarting(const google::protobuf::Map<std::string, std::string>& labels,
                             const HaltListing& listing) {
  const auto uid = labels.find(kPodUidLabel);
  return uid != labels.end() && !listing.starting_pods.contains(uid->second);
}

// Adds one container or sandbox to the plan, if it needs anything. `said_to_run` is what the
// runtime reports, which lags behind the kernel.
void PlanHaltOf(const std::string& id, bool said_to_run, Halt halt, const CgroupsById& cgroups,
                HaltPlan& plan) {
  const auto found = cgroups.find(id);
  if (found == cgroups.end()) {
    if (said_to_run) plan.to_await.push_back(id);
    return;
  }
  const Cgroup& cgroup = found->second;
  if (halt == Halt::kFreeze) {
    const bool is_frozen = cgroup.freezer == Cgroup::Freezer::kFrozen;
    if (cgroup.has_processes && !is_frozen) plan.to_halt.push_back(id);
  } else if (cgroup.has_processes) {
    plan.to_halt.push_back(id);
  } else if (said_to_run) {
    plan.to_await.push_back(id);
  }
}

}  // namespace

HaltPlan PlanHalt(Halt halt, const HaltListing& listing) {
  HaltPlan plan;
  for (const cri::Container& container : listing.containers.containers()) {
    if (!BelongsToPodNotStarting(container.labels(), listing)) continue;
    const bool said_to_run = container.state() == cri::CONTAINER_RUNNING;
    PlanHaltOf(container.id(), said_to_run, halt, listing.cgroups, plan);
  }
  if (halt == Halt::kFreeze) return plan;
  for (const cri::PodSandbox& sandbox : listing.sandboxes.items()) {
    if (!BelongsToPodNotStarting(sandbox.labels(), listing)) continue;
    const bool said_to_run = sandbox.state() == cri::SANDBOX_READY;
    PlanHaltOf(sandbox.id(), said_to_run, halt, listing.cgroups, plan);
  }
  return plan;
}

}  // namespace pinnace::kubelet_agent
