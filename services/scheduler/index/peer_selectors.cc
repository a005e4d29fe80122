#include "services/scheduler/index/peer_selectors.h"

#include <absl/strings/str_cat.h>

#include "pinnace/v1/replication.pb.h"

namespace pinnace::scheduling {
namespace {

std::string OwnerKey(absl::string_view api_version, absl::string_view kind, absl::string_view ns,
                     absl::string_view name) {
  return absl::StrCat(api_version, " ", kind, " ", ns, " ", name);
}

std::string OwnerKey(const Object& owner) {
  return OwnerKey(owner.kind().ApiVersion(), owner.kind().name, owner.ns(), owner.name());
}

Selector SelectorOf(const Object& owner) {
  if (&owner.kind() == &kinds::kReplicationController) {
    return Selector::FromEqualities(
        Object::Parsed<v1::ReplicationControllerSpec>(owner.spec_bytes()).selector());
  }
  return Selector::From(Object::Parsed<v1::ReplicaSetSpec>(owner.spec_bytes()).selector())
      .value_or(Selector());
}

}  // namespace

void PeerSelectors::Apply(const ObjectPtr& before, const ObjectPtr& after) {
  if (after == nullptr) {
    by_owner_.erase(OwnerKey(*before));
  } else if (before == nullptr || before->spec_bytes() != after->spec_bytes()) {
    by_owner_[OwnerKey(*after)] = SelectorOf(*after);
  }
}

const Selector& PeerSelectors::For(const Object& pod) const {
  const Owner* owner = pod.controller();
  if (owner == nullptr) return none_;
  const auto found =
      by_owner_.find(OwnerKey(owner->api_version, owner->kind, pod.ns(), owner->name));
  return found == by_owner_.end() ? none_ : found->second;
}

}  // namespace pinnace::scheduling
