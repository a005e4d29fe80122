#pragma once

#include <absl/status/statusor.h>

#include "libs/object/object_table.h"
#include "services/controller-manager/shared/cache_view.h"

namespace pinnace::controller_manager {

// Returns the sum of the replicas that the pods' workloads want. A pod's workload is its
// ReplicaSet's Deployment, or else its controller. Pods with no controller add nothing. The error
// says which controller is missing or has no replicas.
//
// A custom controller's replicas are those of its scale subresource. As in Kubernetes, the
// reference may name any served version, and the scale is that of the preferred one. But no webhook
// is called: if the object would need one, the scale of its stored version is read instead.
absl::StatusOr<int> ExpectedScale(const ObjectTable& pods, const CacheView& cache);

}  // namespace pinnace::controller_manager
