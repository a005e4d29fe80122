#include "tools/drill/remarks.h"

#include "libs/object/well_known.h"
#include "libs/views/pod_status.h"
#include "tools/drill/pod_states.h"
#include "tools/drill/simulation_limits.h"

namespace pinnace::drill {
namespace {

std::string WhyShort(const inspect::Ref& workload, const Evidence& evidence) {
  for (const ObjectPtr& pod : evidence.census().PodsOf(workload)) {
    if (evidence.census().Serves(*pod) || HasEnded(*pod)) continue;
    return absl::StrCat(pod->name(), " was ", StateOf(*pod, evidence));
  }
  return "a pod had not been replaced";
}

}  // namespace

Remarks RemarkOnShortfalls(const std::map<inspect::Ref, Availability>& workloads,
                           const Evidence& evidence) {
  Remarks remarks;
  for (const auto& [workload, availability] : workloads) {
    if (availability.time_to_recover()) continue;
    remarks[{workload, RemarkTopic::kNotRecovered}] =
        absl::StrCat(workload.ToString(), " had not recovered when the drill ended (",
                     WhyShort(workload, evidence),
                     "). No expectation asks that it does; to ask, end with an `eventually` of "
                     "`settled: true`.");
  }
  return remarks;
}

Remarks RemarkOnSimulation(const std::map<inspect::Ref, Availability>& workloads,
                           const Evidence& evidence) {
  Remarks remarks;
  if (evidence.runs_containers()) return remarks;
  for (const inspect::Ref& workload : evidence.census().Workloads()) {
    const Object& object = *evidence.census().Find(workload);
    if (EndsUnscripted(object)) {
      remarks[{workload, RemarkTopic::kCommandNotRun}] =
          absl::StrCat("The command of ", workload.ToString(),
                       " was not run: on simulated nodes it succeeds at once, unless ",
                       kRunForAnnotation, " or ", kExitCodeAnnotation, " says otherwise.");
    }
    const auto scored = workloads.find(workload);
    if (scored != workloads.end() && scored->second.fell_short() && HasReadinessProbe(object)) {
      remarks[{workload, RemarkTopic::kProbeNotRun}] =
          absl::StrCat("The time to recover of ", workload.ToString(),
                       " leaves out the delay of its probes, which simulated nodes do not run. ",
                       kStartDelayAnnotation, " can stand for it, and --on compose measures it.");
    }
  }
  return remarks;
}

}  // namespace pinnace::drill
