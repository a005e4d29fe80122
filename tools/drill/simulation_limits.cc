#include "tools/drill/simulation_limits.h"

#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"
#include "libs/views/workloads.h"
#include "pinnace/v1/pod.pb.h"
#include "services/kubelet-agent/runtimes/simulated/script.h"
#include "tools/drill/expectation_dependencies.h"

namespace pinnace::drill {
namespace {

v1::Pod PodOrTemplateOf(const Object& pod_or_workload) {
  if (&pod_or_workload.kind() == &kinds::kPod) return pod_or_workload.As<v1::Pod>();
  // A template has a pod's metadata and spec, under the same field numbers.
  return Object::Parsed<v1::Pod>(TemplateOf(pod_or_workload));
}

}  // namespace

bool EndsUnscripted(const Object& pod_or_workload) {
  const v1::Pod pod = PodOrTemplateOf(pod_or_workload);
  if (pod.spec().restart_policy() == "Always") return false;
  const auto& annotations = pod.metadata().annotations();
  const bool annotated =
      annotations.contains(kRunForAnnotation) || annotations.contains(kExitCodeAnnotation);
  return !annotated || !kubelet_agent::ScriptOf(pod).complaints.empty();
}

bool MayExit(const Object& pod, const ClusterState& state) {
  return state.runs_containers() ||
         kubelet_agent::ScriptOf(pod.As<v1::Pod>()).run_for != absl::InfiniteDuration();
}

bool HasReadinessProbe(const Object& workload) {
  const v1::Pod pod = PodOrTemplateOf(workload);
  const auto is_probed = [](const v1::Container& container) {
    return container.has_readiness_probe() || container.has_startup_probe();
  };
  return absl::c_any_of(pod.spec().containers(), is_probed) ||
         absl::c_any_of(pod.spec().init_containers(), is_probed);
}

std::optional<std::string> WhyUnjudgeable(const Expectation& expectation,
                                          const ClusterState& state) {
  if (state.runs_containers() || !DependsOnFinishing(expectation)) return std::nullopt;
  const Subject& subject = expectation.subject;
  std::vector<ObjectPtr> candidates;
  if (subject.ref.kind != &kinds::kJob) {
    candidates = subject.Pods(state.index());
  } else if (ObjectPtr job = state.FindEvenIfExpired(subject.ref)) {
    candidates.push_back(std::move(job));
  }
  for (const ObjectPtr& candidate : candidates) {
    if (!EndsUnscripted(*candidate)) continue;
    return absl::StrCat("simulated nodes run no command, so they cannot tell how ",
                        inspect::RefTo(*candidate).ToString(),
                        " ends; say how in a valid annotation ", kRunForAnnotation, " or ",
                        kExitCodeAnnotation, " of the pod or its template, or use --on compose");
  }
  return std::nullopt;
}

}  // namespace pinnace::drill
