#pragma once

#include <string>
#include <vector>

#include "pinnace/v1/deployment.pb.h"
#include "pinnace/v1/replication.pb.h"
#include "services/controller-manager/deployments/rollout.h"
#include "services/controller-manager/workloads/plan.h"

namespace pinnace::controller_manager {

// The reason of the event and of the Progressing condition when a new ReplicaSet is refused.
inline constexpr char kReplicaSetCreateError[] = "ReplicaSetCreateError";

// The Deployment's status, from its ReplicaSets as they are, in the order of `rollout.sets`.
//
// Progressing is renewed whenever there are more new pods, fewer old ones, or more that are ready
// or available. When that has not happened for progressDeadlineSeconds it turns False; the plan
// looks again at that moment. While the Deployment is paused, no deadline runs. One that is being
// deleted reports only its counts and whether it is Available.
v1::DeploymentStatus StatusOfDeployment(const v1::Deployment& deployment, const Rollout& rollout,
                                        const std::vector<v1::ReplicaSet>& sets, absl::Time now,
                                        WorkloadPlan& plan);

// Notes that the new ReplicaSet is being created or, if `refusal` is not empty, why it was not.
void NoteNewReplicaSet(const v1::Deployment& deployment, const std::string& set,
                       absl::string_view refusal, absl::Time now, v1::DeploymentStatus& status);

// Whether it has just the pods that it wants, all new and available.
bool IsComplete(const v1::DeploymentSpec& spec, const v1::DeploymentStatus& status);

}  // namespace pinnace::controller_manager
