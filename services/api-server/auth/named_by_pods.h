#pragma once

#include "libs/catalog/catalog.h"
#include "libs/client/client.h"
#include "libs/client/identity.h"
#include "libs/object/object_table.h"

// An agent may read a ConfigMap or a Secret only while a pod that is bound to one of its nodes
// names it: in a volume, in a container's environment, or among its imagePullSecrets. The agent
// asks for each object by name, whether it gets, lists or watches.
//
// In these functions, `pods` are all the pods of the cluster.
namespace pinnace::api_server {

// Whether one of the caller's pods names the object, which need not exist. It goes once through the
// pods of the key's namespace.
bool IsNamedByPodsOf(const Identity& caller, const Kind& kind, const ObjectKey& key,
                     const ObjectTable& pods);

// Whether `selection` can match only one object, and one of the caller's pods names that object.
bool SelectsObjectNamedByPodsOf(const Identity& caller, const Selection& selection,
                                const Catalog& catalog, const ObjectTable& pods);

// Wraps the handler of an agent's watch. The watch then ends as Forbidden instead of showing a
// change to an object that none of the agent's pods names any more. `pods` must outlive the watch.
WatchHandler WhileNamedByPodsOf(const Identity& caller, const ObjectTable& pods,
                                WatchHandler handler);

}  // namespace pinnace::api_server
