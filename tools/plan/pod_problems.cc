#include "tools/plan/pod_problems.h"

#include <absl/strings/str_cat.h>

#include "libs/object/conditions.h"
#include "libs/object/well_known.h"
#include "libs/views/node.h"
#include "libs/views/pod_status.h"
#include "libs/views/workloads.h"

namespace pinnace::plan {
namespace {

// Identifies the template of a pod, which must have a controller.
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
  // A pod that has a start delay of its own starts when that delay is over.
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
  // All containers of a simulated pod act as the first one does, and that one may be running.
  if (pod.has_status()) pod.mutable_status()->clear_container_statuses();
}

BrokenTemplates::BrokenTemplates(const inspect::Dump& dump) {
  const ObjectTable& pods = dump.Of(kinds::kPod);
  for (const auto& [key, pod] : pods) {
    const PodProblem problem = ProblemOf(*pod);
    if (problem == PodProblem::kNone || pod->controller() == nullptr || pod->terminating()) {
      continue;
    }
    if (!IsOnLiveNode(*pod, dump)) continue;
    Template& broken = templates_[TemplateIdOf(*pod)];
    // One pod that has started shows that the template's pods can start.
    if (problem == PodProblem::kUnready) broken.problem = PodProblem::kUnready;
    broken.images = ContainerImagesOf(*pod);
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
  const bool is_same_template = has_revision || found->second.images == ContainerImagesOf(pod);
  return is_same_template ? found->second.problem : PodProblem::kNone;
}

}  // namespace pinnace::plan
