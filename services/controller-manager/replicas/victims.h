#pragma once

#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>
#include <absl/types/span.h>

#include "services/controller-manager/shared/pod_view.h"

namespace pinnace {

using PodsPerNode = absl::flat_hash_map<absl::string_view, int>;

// The `count` pods that are least worth keeping, the least first. The first difference decides:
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

}  // namespace pinnace
