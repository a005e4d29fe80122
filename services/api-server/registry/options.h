#pragma once

#include <cstddef>

#include <absl/time/time.h>

#include "libs/catalog/catalog.h"
#include "libs/kinds/built_in.h"
#include "services/api-server/conversion/hooks.h"
#include "services/api-server/conversion/worker.h"

namespace pinnace::api_server {

struct RegistryOptions {
  // How long a node may be silent before it counts as unreachable. Each component learns this from
  // the first batch of its watch.
  absl::Duration node_grace = absl::Seconds(4);
  // The tolerationSeconds that a pod gets by default for a node that is unready or unreachable.
  absl::Duration eviction_delay = absl::Seconds(2);
  // How much of each kind's history is kept for watches.
  size_t history_bytes = size_t{32} << 20;
  // How many events are kept, besides four for each pod.
  size_t kept_events = 50'000;
  // Whether administrators may inject faults, and the stored faults are in force.
  bool enable_faults = false;
  // The built-in kinds that are served.
  const Catalog* catalog = &BuiltInCatalog();
  // Calls webhooks, and must outlive the registry. If it is null, each call to a webhook fails.
  Hooks* hooks = nullptr;
  // Where slow work is done. If it is null, that is the core's executor.
  PostToWorker post_to_worker;
};

// The size limit of a stored object, serialised.
inline constexpr size_t kMaxObjectBytes = size_t{1536} << 10;

}  // namespace pinnace::api_server
