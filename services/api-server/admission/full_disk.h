#pragma once

#include "libs/client/identity.h"
#include "libs/client/write.h"
#include "services/api-server/write/plan.h"

namespace pinnace::api_server {

// Whether a write is let through while the disk is full: whether it is a deletion, or may be a step
// of one. Deleting a pod or a namespace takes several writes before anything is freed. `current` is
// the stored object, or null.
//
// Heartbeats are not let through, and neither is the news that a node is silent, so a full disk
// evicts nothing.
bool MayUseLastRoom(Identity::Role caller, const Write& write, const ObjectPtr& current,
                    const WritePlan& plan);

}  // namespace pinnace::api_server
