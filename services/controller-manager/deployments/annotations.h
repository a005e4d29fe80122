#pragma once

#include <optional>

#include "libs/object/labels.h"

// The annotations in which a Deployment and its ReplicaSets keep their history.
namespace pinnace::controller_manager {

inline constexpr char kDesiredReplicasAnnotation[] = "deployment.kubernetes.io/desired-replicas";
inline constexpr char kMaxReplicasAnnotation[] = "deployment.kubernetes.io/max-replicas";

// Nothing unless the annotation is a number that is not negative.
std::optional<int> NumberIn(const StringMap& annotations, const char* key);
// 0 if there is no revision.
int RevisionIn(const StringMap& annotations);

// Raises a ReplicaSet's revision to `revision`, and notes the one that it had in its history.
void RaiseRevision(int revision, StringMap& set);

// Copies the annotations that are users', and not kubectl's or the controller's own.
void CopyUsersAnnotations(const StringMap& from, StringMap& to);
void EraseUsersAnnotations(StringMap& annotations);

}  // namespace pinnace::controller_manager
