#pragma once

#include "libs/base/environment.h"
#include "libs/client/client.h"
#include "libs/client/informer.h"
#include "libs/client/writer.h"
#include "services/controller-manager/shared/cluster_index.h"

namespace pinnace::controller_manager {

// What the controllers share. Pass it by value.
struct ControllerContext {
  Environment env;
  Client& client;  // For reads that the cache cannot answer. Writes go through `writer`.
  Informer& informer;
  Writer& writer;
  const ClusterIndex& index;

  absl::Time Now() const { return env.clock.Now(); }
  // From the cache; null when there is none.
  const ObjectPtr& Find(const Kind& kind, const ObjectKey& key) const {
    return informer.cache(kind).Find(key);
  }
};

}  // namespace pinnace::controller_manager
