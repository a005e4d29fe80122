#pragma once

#include "libs/client/client.h"
#include "libs/client/identity.h"
#include "libs/object/object_table.h"

// An agent may read a ConfigMap or a Secret only while a pod that is bound to one of its nodes
// names it: in a volume, in a container's environment, or among its imagePullSecrets. It asks for
// each by name, whether it gets, lists or watches.
namespace pinnace::api_server {

// `pods` are all of the cluster's. It goes once through those of the key's namespace. The object
// need not exist.
bool IsNamedByPodsOf(const Identity& caller, const Kind& kind, const ObjectKey& key,
                     const ObjectTable& pods);
// The same, for a selection. False if it could match more than one object.
bool IsNamedByPodsOf(const Identity& caller, const Selection& selection, const ObjectTable& pods);

// For a watch that was allowed by the above. It ends as Forbidden, instead of showing a change that
// comes after the last such pod has gone. `pods` must outlive the watch.
WatchHandler WhileNamedByPodsOf(const Identity& caller, const ObjectTable& pods,
                                WatchHandler handler);

}  // namespace pinnace::api_server
