#include "services/api-server/auth/read_access.h"

#include <utility>

#include "services/api-server/auth/authorizer.h"
#include "services/api-server/auth/named_by_pods.h"
#include "services/api-server/auth/redaction.h"

namespace pinnace::api_server {

absl::Status ReadAccess::CheckGet(const Identity& caller, const Kind& kind, const ObjectKey& key,
                                  const ObjectPtr& object) const {
  absl::Status granted = AuthorizeGet(caller, kind, key, object);
  if (granted.ok() || IsNamedByPodsOf(caller, kind, key, pods())) return absl::OkStatus();
  return granted;
}

absl::Status ReadAccess::CheckSelection(const Identity& caller, Selection& selection) const {
  if (SelectsObjectNamedByPodsOf(caller, selection, catalog_, pods())) return absl::OkStatus();
  return AuthorizeSelection(caller, selection);
}

WatchHandler ReadAccess::GuardWatch(const Identity& caller, WatchHandler handler) const {
  if (caller.role == Identity::Role::kAgent) {
    return WhileNamedByPodsOf(caller, pods(), std::move(handler));
  }
  return RedactingFor(caller, std::move(handler));
}

}  // namespace pinnace::api_server
