#pragma once

#include <cstddef>

#include <absl/time/time.h>

#include "libs/catalog/catalog.h"
#include "libs/kinds/built_in.h"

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
  // The kinds that are served. The catalog must outlive the registry.
  const Catalog* catalog = &BuiltInCatalog();
};

// The size limit of a stored object, serialised.
inline constexpr size_t kMaxObjectBytes = size_t{1536} << 10;

}  // namespace pinnace::api_server
