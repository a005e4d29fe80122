#pragma once

#include <optional>

#include "libs/object/labels.h"

// The annotations in which a Deployment and its ReplicaSets keep their history.
namespace pinnace::controller_manager {

inline constexpr char kDesiredReplicasAnnotation[] = "deployment.kubernetes.io/desired-replicas";
inline constexpr char kMaxReplicasAnnotation[] = "deployment.kubernetes.io/max-replicas";

// Returns the annotation's value, or nothing if it is missing, negative or not a number.
std::optional<int> NumberIn(const StringMap& annotations, const char* key);
// Returns the revision of a Deployment or a ReplicaSet, or 0 if it has none.
int RevisionIn(const StringMap& annotations);

// Raises a ReplicaSet's revision to `revision`, and appends the former one to its revision history.
// Does nothing if the revision is that high already.
void RaiseRevision(int revision, StringMap& annotations);

// Copies or erases the user's annotations: all but the ones that kubectl and the controller keep
// for themselves.
void CopyUserAnnotations(const StringMap& from, StringMap& to);
void EraseUserAnnotations(StringMap& annotations);

}  // namespace pinnace::controller_manager
