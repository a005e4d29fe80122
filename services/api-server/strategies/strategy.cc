#include "services/api-server/strategies/strategy.h"

#include <absl/strings/str_cat.h>

#include "libs/codec/patch/managed_fields.h"
#include "services/api-server/write/deletion.h"

namespace pinnace::api_server {

WritePlan KindStrategy::PlanDelete(const WriteRequest& request,
                                   const Write::Delete& options) const {
  return PlanDeletion(*request.current, options, DeletionTerms(), request.now);
}

absl::StatusOr<WritePlan> KindStrategy::PlanAction(const WriteRequest& request) const {
  return absl::UnimplementedError(absl::StrCat("the subresource ", request.kind.plural, "/",
                                               request.subresource.name(), " has no strategy"));
}

void KindStrategy::RecordManagedFields(const WriteRequest& request, const Message* old,
                                       Message& object) const {
  RecordUpdate(request.served, old, object, request.AsManagedWrite());
}

const KindStrategy& StrategyOf(const Kind& kind) {
  if (&kind == &kinds::kCustomResourceDefinition) return CustomResourceDefinitionStrategy();
  if (&kind == &kinds::kEvent) return EventStrategy();
  if (&kind == &kinds::kJob) return JobStrategy();
  if (&kind == &kinds::kLease) return LeaseStrategy();
  if (&kind == &kinds::kNamespace) return NamespaceStrategy();
  if (&kind == &kinds::kPod) return PodStrategy();
  if (&kind == &kinds::kReplicationController) return ReplicationControllerStrategy();
  static const KindStrategy ordinary;
  return ordinary;
}

}  // namespace pinnace::api_server
