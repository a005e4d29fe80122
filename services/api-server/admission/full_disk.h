#pragma once

#include "libs/client/identity.h"
#include "libs/client/write.h"
#include "services/api-server/write/plan.h"

namespace pinnace::api_server {

// Whether a write is let through while the disk is full, which needs it to be a deletion or a
// possible step of a deletion. Deleting a pod or a namespace takes several writes before anything
// is freed. `current` is the stored object, or null.
//
// Neither heartbeats nor writes that mark a node as silent are let through, so a full disk
// evicts nothing.
bool MayUseLastRoom(Identity::Role caller, const Write& write, const ObjectPtr& current,
                    const WritePlan& plan);

}  // namespace pinnace::api_server
