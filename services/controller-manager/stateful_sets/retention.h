#pragma once

#include <absl/strings/string_view.h>

#include "libs/object/object.h"
#include "pinnace/v1/stateful_set.pb.h"

namespace pinnace::controller_manager {

// A StatefulSet's claim retention policy, for the claims of one pod. The garbage collector carries
// it out: a claim that is to go with its pod or with the set is controlled by that, and otherwise
// neither owns it.
struct ClaimRetention {
  // Whether the policy would delete claims, but cannot apply to this one, because something else
  // controls it or an earlier set or pod of the same name owns it.
  bool Conflicts(const v1::ObjectMeta& claim) const;
  // Whether an earlier pod of the same name owns the claim, which is then about to be collected.
  bool HasStalePodOwner(const v1::ObjectMeta& claim) const;
  // Gives the claim the owners that the policy asks for, and returns whether that changed any. It
  // keeps all other owners, and leaves alone a claim that an earlier set or pod owns.
  bool Apply(v1::ObjectMeta& claim) const;

  const v1::StatefulSetPersistentVolumeClaimRetentionPolicy& policy;
  const Object& set;
  absl::string_view pod_name;
  const Object* pod = nullptr;  // Null if the pod is yet to be made.
  bool condemned = false;       // Whether the pod exists, and the set has been scaled below it.
};

}  // namespace pinnace::controller_manager
