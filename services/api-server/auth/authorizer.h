#pragma once

#include <absl/status/status.h>

#include "libs/client/client.h"
#include "libs/client/identity.h"
#include "services/api-server/write/plan.h"
#include "services/api-server/write/request.h"

// Enforces the table of grants.h. An administrator may do anything, and an anonymous caller
// nothing. A refusal is Unauthenticated for an anonymous caller, and Forbidden for any other.
namespace pinnace::api_server {

// Refuses an anonymous caller. Each Authorize function makes this check first.
absl::Status CheckAuthenticated(const Identity& caller);

// Authorises a get by the grants alone. `object` is what has that key, or null.
absl::Status AuthorizeGet(const Identity& caller, const Kind& kind, const ObjectKey& key,
                          const ObjectPtr& object);

// Authorises a list or a watch by the grants alone. If an agent's selection names no nodes, this
// narrows it to the agent's own.
absl::Status AuthorizeSelection(const Identity& caller, Selection& selection);

// Authorises a write by its verb, subresource and key, before its body is read.
absl::Status AuthorizeWrite(const WriteRequest& request);

// Refuses what shows only in a write's plan: an update that creates an object without the right to
// create it, and an agent's status write that also changes a pod's labels, annotations or
// finalizers.
absl::Status AuthorizePlan(const WriteRequest& request, const WritePlan& plan);

}  // namespace pinnace::api_server
