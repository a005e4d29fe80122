#pragma once

#include <absl/strings/string_view.h>

#include "libs/object/object.h"
#include "pinnace/v1/stateful_set.pb.h"

namespace pinnace::controller_manager {

// A StatefulSet's claim retention policy, as it applies to the claims of one pod. The garbage
// collector carries the policy out: a claim that is to be deleted with its pod, or with the set,
// gets that object as its controller. Any other claim is owned by neither.
struct ClaimRetention {
  // Returns whether the policy would delete claims, but cannot apply to this one, because something
  // else controls it or an earlier set or pod of the same name owns it.
  bool Conflicts(const v1::ObjectMeta& claim) const;
  // Returns whether an earlier pod of the same name owns the claim, which is then about to be
  // collected.
  bool HasStalePodOwner(const v1::ObjectMeta& claim) const;
  // Gives the claim the owners that the policy asks for, and returns whether that changed anything.
  // Owners other than the set and the pod are kept. A claim that an earlier set or pod of the same
  // name owns is left alone.
  bool Apply(v1::ObjectMeta& claim) const;

  const v1::StatefulSetPersistentVolumeClaimRetentionPolicy& policy;
  const Object& set;
  absl::string_view pod_name;
  const Object* pod = nullptr;  // Null if the pod is yet to be made.
  bool condemned = false;       // Whether the pod exists, and the set has been scaled below it.
};

}  // namespace pinnace::controller_manager
