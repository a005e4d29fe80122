#include "services/controller-manager/deployments/rollback.h"

#include <utility>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/views/deployments.h"
#include "libs/views/workloads.h"
#include "pinnace/v1/deployment.pb.h"
#include "services/controller-manager/deployments/annotations.h"

namespace pinnace::controller_manager {
namespace {

const OwnedReplicaSet* FindRevision(absl::Span<const OwnedReplicaSet> sets, int64_t revision) {
  if (revision == 0) return nullptr;  // A ReplicaSet reports 0 if it has no revision.
  for (const OwnedReplicaSet& set : sets) {
    if (set.revision() == revision) return &set;
  }
  return nullptr;
}

void RestoreFrom(const OwnedReplicaSet& set, v1::Deployment& deployment) {
  v1::PodTemplateSpec& pod_template = *deployment.mutable_spec()->mutable_template_();
  pod_template = Object::Parsed<v1::PodTemplateSpec>(TemplateOf(*set.object));
  pod_template.mutable_metadata()->mutable_labels()->erase(kTemplateHashLabel);

  StringMap& annotations = *deployment.mutable_metadata()->mutable_annotations();
  EraseUserAnnotations(annotations);
  CopyUserAnnotations(set.settings.annotations, annotations);
}

}  // namespace

std::optional<int64_t> RollbackRevisionOf(const Object& deployment) {
  const absl::string_view text = deployment.Annotation(kRollbackToAnnotation).value_or("");
  int64_t revision = 0;
  if (!absl::SimpleAtoi(text, &revision)) return std::nullopt;
  return revision;
}

void PlanRollback(const Object& deployment, absl::Span<const OwnedReplicaSet> sets,
                  int64_t revision, WorkloadPlan& plan) {
  if (revision == 0) revision = MaxOldRevision(sets);
  const OwnedReplicaSet* target = FindRevision(sets, revision);

  auto updated = deployment.As<v1::Deployment>();
  updated.mutable_metadata()->mutable_annotations()->erase(kRollbackToAnnotation);
  WorkloadPlan::Event event;
  if (target == nullptr) {
    event = {.reason = "DeploymentRollbackRevisionNotFound",
             .message = "There is no such revision to roll back to",
             .warning = true};
  } else if (TemplatesEqualIgnoringHash(*target->object, deployment)) {
    event = {.reason = "DeploymentRollbackTemplateUnchanged",
             .message = absl::StrCat("Revision ", revision, " has the present template"),
             .warning = true};
  } else {
    RestoreFrom(*target, updated);
    event = {.reason = "DeploymentRollback",
             .message = absl::StrCat("Rolled back to revision ", revision)};
  }
  plan.Add(Write::ToUpdate(updated), {std::move(event)});
}

}  // namespace pinnace::controller_manager
