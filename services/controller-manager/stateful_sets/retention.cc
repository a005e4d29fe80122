#include "services/controller-manager/stateful_sets/retention.h"

#include <algorithm>

#include <absl/algorithm/container.h>

#include "services/controller-manager/shared/edits.h"

namespace pinnace::controller_manager {
namespace {

constexpr char kDeletePolicy[] = "Delete";

// Returns whether the claim has an owner of that kind and name whose uid is not `uid`.
bool HasStaleOwner(const v1::ObjectMeta& claim, const Kind& kind, absl::string_view name,
                   absl::string_view uid) {
  return absl::c_any_of(claim.owner_references(), [&](const v1::OwnerReference& owner) {
    return owner.name() == name && owner.uid() != uid && owner.kind() == kind.name &&
           owner.api_version() == kind.ApiVersion();
  });
}

bool HasStaleSetOrPod(const ClaimRetention& retention, const v1::ObjectMeta& claim) {
  return retention.HasStalePodOwner(claim) ||
         HasStaleOwner(claim, kinds::kStatefulSet, retention.set.name(), retention.set.uid());
}

bool IsSetOrPod(const ClaimRetention& retention, const v1::OwnerReference& owner) {
  return owner.uid() == retention.set.uid() ||
         (retention.pod != nullptr && owner.uid() == retention.pod->uid());
}

// Returns the object that the claim is to be deleted with, or null if the claim is to outlive both
// the pod and the set.
const Object* WantedController(const ClaimRetention& retention) {
  if (retention.condemned && retention.policy.when_scaled() == kDeletePolicy) return retention.pod;
  if (retention.policy.when_deleted() == kDeletePolicy) return &retention.set;
  return nullptr;
}

}  // namespace

bool ClaimRetention::Conflicts(const v1::ObjectMeta& claim) const {
  if (policy.when_deleted() != kDeletePolicy && policy.when_scaled() != kDeletePolicy) return false;
  return HasStaleSetOrPod(*this, claim) ||
         absl::c_any_of(claim.owner_references(), [this](const v1::OwnerReference& owner) {
           return owner.controller() && !IsSetOrPod(*this, owner);
         });
}

bool ClaimRetention::HasStalePodOwner(const v1::ObjectMeta& claim) const {
  return HasStaleOwner(claim, kinds::kPod, pod_name, pod != nullptr ? pod->uid() : "");
}

bool ClaimRetention::Apply(v1::ObjectMeta& claim) const {
  if (HasStaleSetOrPod(*this, claim)) return false;
  const Object* wanted = Conflicts(claim) ? nullptr : WantedController(*this);
  const auto is_wanted = [&](const v1::OwnerReference& owner) {
    return wanted != nullptr && owner.uid() == wanted->uid() && owner.controller();
  };
  const auto is_unwanted = [&](const v1::OwnerReference& owner) {
    return IsSetOrPod(*this, owner) && !is_wanted(owner);
  };
  auto& owners = *claim.mutable_owner_references();
  const bool drops = absl::c_any_of(owners, is_unwanted);
  const bool adds = wanted != nullptr && absl::c_none_of(owners, is_wanted);
  owners.erase(std::remove_if(owners.begin(), owners.end(), is_unwanted), owners.end());
  if (adds) AddController(claim, *wanted);
  return drops || adds;
}

}  // namespace pinnace::controller_manager
