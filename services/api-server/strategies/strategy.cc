#include "services/api-server/registry/kind_policy.h"

#include "services/api-server/registry/apps.h"
#include "services/api-server/registry/deletion.h"
#include "services/api-server/registry/namespaces.h"
#include "services/api-server/registry/pods.h"
#include "services/api-server/registry/priority_classes.h"
#include "services/api-server/registry/services.h"

namespace pinnace::api_server {
namespace {

// A ReplicationController or a Job leaves its pods behind, unless the caller says otherwise.
class OrphaningPolicy final : public KindPolicy {
  absl::StatusOr<WritePlan> PlanDelete(const Object& object, const Write::Delete& options,
                                       absl::Time now) const override {
    return PlanDeletion(object, options, {.default_propagation = Propagation::kOrphan}, now);
  }
};

// Events own nothing, so no finalizer is added to them.
class EventPolicy final : public KindPolicy {
  absl::StatusOr<WritePlan> PlanDelete(const Object& object, const Write::Delete& /*options*/,
                                       absl::Time now) const override {
    return PlanDeletion(object, {.propagation = Propagation::kBackground}, {}, now);
  }
};

}  // namespace

absl::StatusOr<WritePlan> KindPolicy::PlanDelete(const Object& object, const Write::Delete& options,
                                                 absl::Time now) const {
  return PlanDeletion(object, options, {}, now);
}

const KindPolicy& PolicyOf(const Kind& kind) {
  static const KindPolicy kOrdinary;
  static const OrphaningPolicy kOrphaning;
  static const EventPolicy kEvent;
  if (&kind == &kinds::kPod) return PodPolicy();
  if (&kind == &kinds::kNamespace) return NamespacePolicy();
  if (&kind == &kinds::kReplicationController || &kind == &kinds::kJob) return kOrphaning;
  if (&kind == &kinds::kService) return ServicePolicy();
  if (&kind == &kinds::kPriorityClass) return PriorityClassPolicy();
  if (&kind == &kinds::kEvent) return kEvent;
  if (&kind == &kinds::kDeployment) return DeploymentPolicy();
  if (&kind == &kinds::kDaemonSet) return DaemonSetPolicy();
  return kOrdinary;
}

}  // namespace pinnace::api_server
