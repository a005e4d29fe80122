#pragma once

#include <vector>

#include <absl/types/span.h>

#include "libs/client/write.h"
#include "libs/object/labels.h"
#include "libs/object/object.h"
#include "pinnace/v1/replication.pb.h"
#include "services/controller-manager/deployments/annotations.h"
#include "services/controller-manager/deployments/rollout.h"

namespace pinnace::controller_manager {

// The fields of a ReplicaSet that its Deployment keeps up to date. All others are fixed when the
// ReplicaSet is created.
struct ReplicaSetSettings {
  void ApplyTo(v1::ReplicaSet& set) const;
  bool operator==(const ReplicaSetSettings& other) const;

  int replicas = 0;
  int min_ready_seconds = 0;
  StringMap annotations;
};

// One of a Deployment's ReplicaSets, read without parsing its pod template.
//
//   ReplicaSetSettings wanted = set.settings;
//   wanted.replicas = 0;
//   plan.Add(set.ToUpdate(wanted));
struct OwnedReplicaSet {
  static OwnedReplicaSet Of(ObjectPtr object, bool is_new);

  int revision() const { return RevisionIn(settings.annotations); }
  // Returns whether the status describes the present spec: the ReplicaSet controller has caught up.
  bool IsObserved() const { return status.observed_generation() >= object->generation(); }
  ReplicaCounts Counts() const;
  // Returns the write that gives the ReplicaSet these settings, and keeps its other fields.
  Write ToUpdate(const ReplicaSetSettings& wanted) const;

  ObjectPtr object;
  bool is_new = false;  // Whether this is the new ReplicaSet, which has the Deployment's template.
  ReplicaSetSettings settings;
  v1::ReplicaSetStatus status;
};

// Reads the ReplicaSets that `deployment` owns, and returns them with the oldest first.
//
// At most one is new: the oldest that has the Deployment's template. A ReplicaSet that also spells
// its quantities as the Deployment does is preferred to one that does not.
std::vector<OwnedReplicaSet> ReadReplicaSets(const Object& deployment,
                                             std::vector<ObjectPtr> owned);

// Returns the new ReplicaSet, or null if it has yet to be created.
const OwnedReplicaSet* FindNewReplicaSet(absl::Span<const OwnedReplicaSet> sets);

// Returns the highest revision among the old ReplicaSets, or 0 if there are none.
int MaxOldRevision(absl::Span<const OwnedReplicaSet> sets);

// Returns whether two workloads have the same pod template, but for the label pod-template-hash.
bool TemplatesEqualIgnoringHash(const Object& a, const Object& b);

}  // namespace pinnace::controller_manager
