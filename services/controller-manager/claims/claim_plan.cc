#include "services/controller-manager/claims/claim_plan.h"

#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/views/claims.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/claim.pb.h"
#include "services/controller-manager/shared/edits.h"

namespace pinnace::controller_manager {
namespace {

// Returns the node of the first user that has not ended or, if all have ended, of the first user.
absl::string_view NodeOfUsers(const std::vector<ObjectPtr>& users) {
  const auto live = absl::c_find_if(users, [](const ObjectPtr& pod) { return !HasEnded(*pod); });
  return (live != users.end() ? *live : users.front())->node_name();
}

Write ToAssignNode(const Object& object, absl::string_view node) {
  auto claim = object.As<v1::PersistentVolumeClaim>();
  (*claim.mutable_metadata()->mutable_annotations())[kClaimNodeAnnotation] = std::string(node);
  if (claim.spec().volume_name().empty()) {
    claim.mutable_spec()->set_volume_name(absl::StrCat("pvc-", object.uid()));
  }
  return Write::ToUpdate(claim);
}

std::optional<Write> ToReportBound(const Object& object) {
  const auto claim = object.As<v1::PersistentVolumeClaim>();
  v1::PersistentVolumeClaimStatus status = claim.status();
  status.set_phase("Bound");
  *status.mutable_access_modes() = claim.spec().access_modes();
  *status.mutable_capacity() = claim.spec().resources().requests();
  if (Encode(status) == object.status_bytes()) return std::nullopt;
  return Write::ToSetStatus(object, status);
}

}  // namespace

std::optional<Write> PlanClaim(const Object& claim, const std::vector<ObjectPtr>& users) {
  const bool is_protected = claim.HasFinalizer(kClaimProtectionFinalizer);
  if (claim.terminating() && is_protected && users.empty()) {
    return ToDropFinalizer(claim, kClaimProtectionFinalizer);
  }
  if (!claim.terminating() && !is_protected) {
    return ToEditMetadata(claim, [](v1::ObjectMeta& metadata) {
      metadata.add_finalizers(kClaimProtectionFinalizer);
    });
  }
  if (claim.Annotation(kClaimNodeAnnotation)) return ToReportBound(claim);
  if (users.empty()) return std::nullopt;
  return ToAssignNode(claim, NodeOfUsers(users));
}

}  // namespace pinnace::controller_manager
