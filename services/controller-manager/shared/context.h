#pragma once

#include "libs/base/environment.h"
#include "libs/client/client.h"
#include "libs/client/informer.h"
#include "libs/client/writer.h"
#include "services/controller-manager/shared/cache_view.h"
#include "services/controller-manager/shared/cluster_index.h"
#include "services/controller-manager/shared/known_kinds.h"

namespace pinnace::controller_manager {

// What the controllers share. A context holds only references, so pass it by value.
struct ControllerContext {
  absl::Time Now() const { return env.clock.Now(); }

  Environment env;
  Client& client;           // For reads that the cache cannot answer. Writes go through `writer`.
  Informer& informer;       // For hearing of changes. Reads go through `cache` and `index`.
  KnownKinds& known_kinds;  // For hearing of custom kinds that come, change and go.
  Writer& writer;
  const CacheView& cache;
  const ClusterIndex& index;
};

}  // namespace pinnace::controller_manager
