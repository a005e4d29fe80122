#pragma once

#include "libs/object/object.h"

// The replica counts of the kinds that can be scaled, read without parsing the object.
namespace pinnace {

// Whether objects of `kind` have a replica count. The functions below take only such objects.
bool IsScalable(const Kind& kind);

// Returns spec.replicas, the number of replicas that are wanted.
int ReplicasOf(const Object& object);
// Returns status.replicas, the number of replicas that exist.
int CurrentReplicasOf(const Object& object);
// Sets spec.replicas in a parsed object.
void SetReplicas(Message& object, int replicas);

}  // namespace pinnace
