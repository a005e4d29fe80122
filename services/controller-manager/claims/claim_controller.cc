#include "services/controller-manager/claims/claim_controller.h"

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "libs/views/claims.h"
#include "services/controller-manager/claims/claim_plan.h"

namespace pinnace::controller_manager {

ClaimController::ClaimController(ControllerContext context)
    : context_(context),
      queue_("claims", context.env, context.writer,
             std::bind_front(&ClaimController::Reconcile, this)) {
  context.informer.OnChange(kinds::kPersistentVolumeClaim,
                            [this](const ObjectPtr&, const ObjectPtr& after) {
                              if (after) queue_.Add(after->key());
                            });
  context.informer.OnChange(kinds::kPod, std::bind_front(&ClaimController::OnPodChanged, this));
}

void ClaimController::OnPodChanged(const ObjectPtr& before, const ObjectPtr& after) {
  const ObjectPtr& pod = after ? after : before;
  if (pod->node_name().empty()) return;
  for (const absl::string_view name : ClaimsOf(*pod)) {
    const ObjectKey claim{std::string(pod->ns()), std::string(name)};
    users_.Remove(claim.ToString(), pod);
    if (after) users_.Add(claim.ToString(), after);
    queue_.Add(claim);
  }
}

Step ClaimController::Reconcile(const ObjectKey& key) {
  const ObjectPtr& claim = context_.cache.Find(kinds::kPersistentVolumeClaim, key);
  if (!claim) return {};
  std::optional<Write> write = PlanClaim(*claim, users_.Get(key.ToString()));
  if (!write) return {};
  return {.writes = {*std::move(write)}};
}

}  // namespace pinnace::controller_manager
