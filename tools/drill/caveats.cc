#include "tools/drill/caveats.h"

#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"
#include "libs/views/pod_status.h"
#include "tools/drill/pod_states.h"
#include "tools/drill/simulation_limits.h"

namespace pinnace::drill {
namespace {

std::string WhyShort(const inspect::ObjectRef& workload, const ClusterState& state) {
  for (const ObjectPtr& pod : state.index().PodsOf(workload)) {
    if (state.index().IsServing(*pod) || HasEnded(*pod)) continue;
    return absl::StrCat(pod->name(), " was ", DescribePodState(*pod, state));
  }
  return "a pod had not been replaced";
}

}  // namespace

Caveats CaveatsOfShortfalls(const std::map<inspect::ObjectRef, Availability>& workloads,
                            const ClusterState& state) {
  Caveats caveats;
  for (const auto& [workload, availability] : workloads) {
    if (availability.time_to_recover()) continue;
    caveats[{workload, CaveatTopic::kNotRecovered}] = absl::StrCat(
        workload.ToString(), " had not recovered when the drill ended (", WhyShort(workload, state),
        "). No expectation asks that it does; to ask, end with an `eventually` of "
        "`settled: true`.");
  }
  return caveats;
}

Caveats CaveatsOfSimulation(const std::map<inspect::ObjectRef, Availability>& workloads,
                            const ClusterState& state) {
  Caveats caveats;
  if (state.runs_containers()) return caveats;
  for (const inspect::ObjectRef& workload : state.index().Workloads()) {
    const Object& object = *state.index().Find(workload);
    if (EndsUnscripted(object)) {
      caveats[{workload, CaveatTopic::kCommandNotRun}] =
          absl::StrCat("The command of ", workload.ToString(),
                       " was not run: on simulated nodes it succeeds at once, unless ",
                       kRunForAnnotation, " or ", kExitCodeAnnotation, " says otherwise.");
    }
    const auto availability = workloads.find(workload);
    if (availability != workloads.end() && availability->second.fell_short() &&
        HasReadinessProbe(object)) {
      caveats[{workload, CaveatTopic::kProbeNotRun}] =
          absl::StrCat("The time to recover of ", workload.ToString(),
                       " leaves out the delay of its probes, which simulated nodes do not run. ",
                       kStartDelayAnnotation, " can stand for it, and --on compose measures it.");
    }
  }
  return caveats;
}

}  // namespace pinnace::drill
