#include "tools/plan/pod_problems.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "libs/object/conditions.h"
#include "libs/object/well_known.h"
#include "libs/views/node.h"
#include "libs/views/pod_status.h"
#include "libs/views/workloads.h"

namespace pinnace::plan {
namespace {

// For a pod that has a controller.
std::string TemplateIdOf(const Object& pod) {
  return absl::StrCat(pod.controller()->uid, " ",
                      pod.labels().Find(kRevisionHashLabel).value_or(""));
}

std::vector<std::string> ContainerImagesOf(const Object& pod) {
  const auto spec = Object::Parsed<v1::PodSpec>(pod.spec_bytes());
  std::vector<std::string> images;
  for (const v1::Container& container : spec.containers()) images.push_back(container.image());
  return images;
}

// A pod on a node that is down is unready whatever its template.
bool IsOnLiveNode(const Object& pod, const inspect::Dump& dump) {
  const ObjectPtr& node = dump.Of(kinds::kNode).Find("", pod.node_name());
  if (node == nullptr) return false;
  const auto ready = ReadyConditionOf(*node);
  return !ready || ready->status() == kTrue;
}

}  // namespace

PodProblem ProblemOf(const Object& pod) {
  if (pod.node_name().empty() || IsPodReady(pod)) return PodProblem::kNone;
  if (PhaseOf(pod) == kRunning) return PodProblem::kUnready;
  // A pod with a script of its own starts when that says.
  const bool is_stalled = PhaseOf(pod) == kPending && !pod.Annotation(kStartDelayAnnotation);
  return is_stalled ? PodProblem::kPending : PodProblem::kNone;
}

void ScriptProblem(PodProblem problem, v1::Pod& pod) {
  if (problem == PodProblem::kNone) return;
  auto& annotations = *pod.mutable_metadata()->mutable_annotations();
  if (problem == PodProblem::kUnready) {
    annotations[kReadyAnnotation] = "false";
    return;
  }
  annotations[kStartDelayAnnotation] = "inf";
  // A simulated pod's containers all act as its first does, and that one may be running.
  if (pod.has_status()) pod.mutable_status()->clear_container_statuses();
}

BrokenTemplates::BrokenTemplates(const inspect::Dump& dump) {
  const ObjectTable& pods = dump.Of(kinds::kPod);
  for (const auto& [key, pod] : pods) {
    const PodProblem problem = ProblemOf(*pod);
    if (problem == PodProblem::kNone || pod->controller() == nullptr || pod->terminating())
      continue;
    if (!IsOnLiveNode(*pod, dump)) continue;
    Evidence& evidence = templates_[TemplateIdOf(*pod)];
    evidence.problem = std::min(evidence.problem, problem);
    evidence.images = ContainerImagesOf(*pod);
  }
  if (templates_.empty()) return;
  for (const auto& [key, pod] : pods) {
    if (pod->controller() != nullptr && IsPodReady(*pod)) templates_.erase(TemplateIdOf(*pod));
  }
}

PodProblem BrokenTemplates::Of(const Object& pod) const {
  if (pod.controller() == nullptr) return PodProblem::kNone;
  const auto found = templates_.find(TemplateIdOf(pod));
  if (found == templates_.end()) return PodProblem::kNone;
  const bool has_revision =
      pod.labels().Find(kRevisionHashLabel) || pod.labels().Find(kTemplateHashLabel);
  const bool is_same = has_revision || found->second.images == ContainerImagesOf(pod);
  return is_same ? found->second.problem : PodProblem::kNone;
}

}  // namespace pinnace::plan
