#include "services/controller-manager/claims/claim_controller.h"

#include <functional>

#include <absl/strings/str_cat.h>

#include "libs/api/claims.h"
#include "libs/api/pod_phase.h"
#include "pinnace/v1/claim.pb.h"
#include "services/controller-manager/shared/edits.h"

namespace pinnace {

std::optional<Write> PlanClaim(const Object& object, const std::vector<ObjectPtr>& users) {
  if (object.terminating() && users.empty() && object.HasFinalizer(kClaimProtectionFinalizer)) {
    return ToDropFinalizer(object, kClaimProtectionFinalizer);
  }
  auto claim = object.As<v1::PersistentVolumeClaim>();
  if (!object.Annotation(kClaimNodeAnnotation)) {
    if (users.empty()) return std::nullopt;
    (*claim.mutable_metadata()->mutable_annotations())[kClaimNodeAnnotation] =
        std::string(users[0]->node_name());
    if (claim.spec().volume_name().empty())
      claim.mutable_spec()->set_volume_name(absl::StrCat("pvc-", object.uid()));
    return Write::ToUpdate(claim);
  }
  v1::PersistentVolumeClaimStatus status = claim.status();
  status.set_phase("Bound");
  *status.mutable_access_modes() = claim.spec().access_modes();
  *status.mutable_capacity() = claim.spec().resources().requests();
  if (Encode(status) == object.status_bytes()) return std::nullopt;
  return Write::ToSetStatus(object, status);
}

ClaimController::ClaimController(ControllerContext context)
    : context_(context),
      queue_("claims", context.env, context.writer, [this](const ObjectKey& key) -> Step {
        const ObjectPtr& claim = context_.Find(kinds::kPersistentVolumeClaim, key);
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
    if (after && !HasEnded(*after)) users_.Add(claim.ToString(), after);
    queue_.Add(claim);
  }
}

}  // namespace pinnace
