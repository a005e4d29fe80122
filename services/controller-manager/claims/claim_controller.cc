#include "services/controller-manager/claims/claim_controller.h"

#include <functional>
#include <optional>

#include "libs/views/claims.h"
#include "services/controller-manager/claims/claim_plan.h"

namespace pinnace::controller_manager {

ClaimController::ClaimController(ControllerContext context)
    : context_(context),
      queue_("claims", context.env, context.writer, [this](const ObjectKey& key) -> Step {
        const ObjectPtr& claim = context_.cache.Find(kinds::kPersistentVolumeClaim, key);
        std::optional<Write> write =
            claim ? PlanClaim(*claim, users_.Get(key.ToString())) : std::nullopt;
        return write ? Step{.writes = {*std::move(write)}} : Step();
      }) {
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

}  // namespace pinnace::controller_manager
