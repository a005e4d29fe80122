#pragma once

#include <absl/status/status.h>

#include "libs/catalog/catalog.h"
#include "libs/client/client.h"
#include "libs/client/identity.h"
#include "services/api-server/store/store.h"

namespace pinnace::api_server {

// Decides what a caller may read: what its grants allow (authorizer.h), and for an agent also the
// objects that its pods name (named_by_pods.h).
class ReadAccess {
 public:
  ReadAccess(const Catalog& catalog, const Store& store) : catalog_(catalog), store_(store) {}

  // Authorises a get. `object` is what has that key, or null.
  absl::Status CheckGet(const Identity& caller, const Kind& kind, const ObjectKey& key,
                        const ObjectPtr& object) const;

  // Authorises a list or a watch, and may narrow `selection` to what the caller may see.
  absl::Status CheckSelection(const Identity& caller, Selection& selection) const;

  // Wraps the handler of a watch, so that objects reach it redacted where they must be, and so that
  // the watch ends when the caller loses the right to it.
  WatchHandler GuardWatch(const Identity& caller, WatchHandler handler) const;

 private:
  const ObjectTable& pods() const { return store_.objects(kinds::kPod); }

  const Catalog& catalog_;
  const Store& store_;
};

}  // namespace pinnace::api_server
