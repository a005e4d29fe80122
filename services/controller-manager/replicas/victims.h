#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>
#include <absl/types/span.h>

#include "libs/object/object_table.h"
#include "services/controller-manager/shared/pod_view.h"

namespace pinnace::controller_manager {

using PodsPerNode = absl::flat_hash_map<absl::string_view, int>;

// Returns the `count` pods that a scale-down is to delete, the first victim first. Of two pods, the
// first of these differences says which goes first:
//
//   1. without a node                       5. on a node with more `related` pods
//   2. Pending, then Unknown, then Running  6. ready for less long
//   3. not ready                            7. more restarts, of containers and then of sidecars
//   4. lower deletion cost                  8. younger
//
// Ages are compared by their binary logarithm, so pods of a similar age are equal, and their uids
// then choose among them as if by chance.
std::vector<ObjectPtr> ChooseVictims(absl::Span<const PodView* const> pods, size_t count,
                                     const PodsPerNode& related, absl::Time now);

// How a workload's pods are spread over the topology.
struct Spread {
  const ObjectTable& nodes;
  PodsPerNode pods;  // All the pods that are to be kept even, those of related sets included.
  std::vector<std::string> topology_keys;  // The most important first.
};

// Like ChooseVictims(), but in place of rule 5 each victim in turn comes from the fullest topology
// domain. Kubernetes looks only at nodes, and at how full they were before the first victim, so it
// can empty a zone.
std::vector<ObjectPtr> ChooseVictimsEvenly(absl::Span<const PodView* const> pods, size_t count,
                                           const Spread& spread, absl::Time now);

}  // namespace pinnace::controller_manager
