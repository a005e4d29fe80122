#pragma once

#include <absl/strings/string_view.h>
#include <absl/time/time.h>
#include <absl/types/span.h>

#include "pinnace/v1/deployment.pb.h"
#include "services/controller-manager/deployments/parsed_deployment.h"
#include "services/controller-manager/deployments/replica_sets.h"
#include "services/controller-manager/workloads/plan.h"

namespace pinnace::controller_manager {

// The reason of the event and of the Progressing condition when a new ReplicaSet is refused.
inline constexpr char kReplicaSetCreateError[] = "ReplicaSetCreateError";

// Returns the Deployment's status, from its ReplicaSets as they are now, the oldest first. The
// Deployment is Available if it has at least `min_available` available pods.
//
// Progressing is renewed whenever there are more new pods, fewer old ones, or more that are ready
// or available. When that has not happened for progressDeadlineSeconds, the condition turns False,
// and `plan` asks to be requeued for that moment. While the Deployment is paused, no deadline runs.
// A Deployment that is being deleted reports only its counts and whether it is Available.
v1::DeploymentStatus StatusOfDeployment(const ParsedDeployment& deployment,
                                        absl::Span<const OwnedReplicaSet> sets, int min_available,
                                        absl::Time now, WorkloadPlan& plan);

// Notes in `status` that the new ReplicaSet is being created or, if `refusal` is not empty, why it
// could not be.
void NoteNewReplicaSet(const ParsedDeployment& deployment, absl::string_view set_name,
                       absl::string_view refusal, absl::Time now, v1::DeploymentStatus& status);

// Returns whether `status` shows just the pods that the Deployment wants, all new and available.
bool IsComplete(const ParsedDeployment& deployment, const v1::DeploymentStatus& status);

}  // namespace pinnace::controller_manager
