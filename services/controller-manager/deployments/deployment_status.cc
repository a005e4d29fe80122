#include "services/controller-manager/deployments/deployment_status.h"

#include <algorithm>
#include <limits>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/object/conditions.h"

namespace pinnace::controller_manager {
namespace {

constexpr char kProgressing[] = "Progressing";
constexpr char kSetFailure[] = "ReplicaFailure";

constexpr char kRolledOut[] = "NewReplicaSetAvailable";
constexpr char kTimedOut[] = "ProgressDeadlineExceeded";
constexpr char kPaused[] = "DeploymentPaused";

bool HasDeadline(const v1::Deployment& deployment) {
  return deployment.spec().progress_deadline_seconds() != std::numeric_limits<int32_t>::max();
}

// Empty if there is no Progressing condition.
std::string ProgressReason(const v1::DeploymentStatus& status) {
  const v1::DeploymentCondition* condition = FindCondition(status.conditions(), kProgressing);
  return condition != nullptr ? condition->reason() : "";
}

void RemoveCondition(v1::DeploymentStatus& status, absl::string_view type) {
  auto& conditions = *status.mutable_conditions();
  conditions.erase(std::remove_if(conditions.begin(), conditions.end(),
                                  [&](const auto& each) { return each.type() == type; }),
                   conditions.end());
}

// Sets the condition and its lastUpdateTime, and moves it to the end of the list.
void Renew(v1::DeploymentStatus& status, const ConditionState& state, absl::Time now) {
  v1::DeploymentCondition condition = SetCondition(*status.mutable_conditions(), state, now);
  *condition.mutable_last_update_time() = ToTimestamp(now);
  RemoveCondition(status, state.type);
  *status.add_conditions() = std::move(condition);
}

// Like Renew(), but leaves alone a condition that has that status and reason.
void Declare(v1::DeploymentStatus& status, const ConditionState& state, absl::Time now) {
  const v1::DeploymentCondition* old = FindCondition(status.conditions(), state.type);
  if (old == nullptr || old->status() != state.status || old->reason() != state.reason) {
    Renew(status, state, now);
  }
}

void DeclareCreated(v1::DeploymentStatus& status, const std::string& set, absl::Time now) {
  Declare(status,
          {kProgressing, kTrue, "NewReplicaSetCreated",
           absl::StrCat("Created new replica set \"", set, "\"")},
          now);
}

bool HasProgressed(const v1::DeploymentStatus& before, const v1::DeploymentStatus& after) {
  return after.updated_replicas() > before.updated_replicas() ||
         after.replicas() - after.updated_replicas() <
             before.replicas() - before.updated_replicas() ||
         after.ready_replicas() > before.ready_replicas() ||
         after.available_replicas() > before.available_replicas();
}

// Returns the counts, with the conditions as they were.
v1::DeploymentStatus CountReplicas(const v1::Deployment& deployment, const Rollout& rollout,
                                   const std::vector<v1::ReplicaSet>& sets) {
  v1::DeploymentStatus status;
  *status.mutable_conditions() = deployment.status().conditions();
  if (deployment.status().has_collision_count()) {
    status.set_collision_count(deployment.status().collision_count());
  }
  status.set_observed_generation(deployment.metadata().generation());
  int64_t wanted = 0;
  for (const v1::ReplicaSet& set : sets) {
    const v1::ReplicaSetStatus& part = set.status();
    wanted += set.spec().replicas();
    status.set_replicas(status.replicas() + part.replicas());
    status.set_ready_replicas(status.ready_replicas() + part.ready_replicas());
    status.set_available_replicas(status.available_replicas() + part.available_replicas());
  }
  if (rollout.new_set) status.set_updated_replicas(sets[*rollout.new_set].status().replicas());
  status.set_unavailable_replicas(static_cast<int32_t>(std::clamp<int64_t>(
      wanted - status.available_replicas(), 0, std::numeric_limits<int32_t>::max())));
  return status;
}

void JudgeAvailability(const Rollout& rollout, absl::Time now, v1::DeploymentStatus& status) {
  if (status.available_replicas() >= rollout.replicas - rollout.max_unavailable) {
    Declare(
        status,
        {"Available", kTrue, "MinimumReplicasAvailable", "Deployment has minimum availability."},
        now);
  } else {
    Declare(status,
            {"Available", kFalse, "MinimumReplicasUnavailable",
             "Deployment does not have minimum availability."},
            now);
  }
}

// Stops the deadline for a pause, and starts it on a resume or for a new ReplicaSet that was not
// noted when it was made. `new_set` is null if there is none.
void StartOrStopDeadline(const v1::Deployment& deployment, const v1::ReplicaSet* new_set,
                         absl::Time now, v1::DeploymentStatus& status) {
  const std::string reason = ProgressReason(status);
  if (reason == kTimedOut) return;
  if (deployment.spec().paused()) {
    Declare(status, {kProgressing, kUnknown, kPaused, "Deployment is paused"}, now);
  } else if (reason == kPaused) {
    Renew(status, {kProgressing, kUnknown, "DeploymentResumed", "Deployment is resumed"}, now);
  } else if (new_set != nullptr && reason == kReplicaSetCreateError) {
    DeclareCreated(status, new_set->metadata().name(), now);
  } else if (new_set != nullptr && reason.empty()) {
    Renew(status,
          {kProgressing, kTrue, "FoundNewReplicaSet",
           absl::StrCat("Found new replica set \"", new_set->metadata().name(), "\"")},
          now);
  }
}

void JudgeProgress(const v1::Deployment& deployment, const v1::ReplicaSet* new_set, absl::Time now,
                   v1::DeploymentStatus& status, WorkloadPlan& plan) {
  if (ProgressReason(status) == kReplicaSetCreateError) return;
  if (ProgressReason(status) == kRolledOut && status.replicas() == status.updated_replicas()) {
    return;
  }
  const std::string subject =
      new_set != nullptr ? absl::StrCat("ReplicaSet \"", new_set->metadata().name(), "\"")
                         : absl::StrCat("Deployment \"", deployment.metadata().name(), "\"");
  if (IsComplete(deployment.spec(), status)) {
    return Declare(
        status, {kProgressing, kTrue, kRolledOut, subject + " has successfully progressed."}, now);
  }
  if (HasProgressed(deployment.status(), status)) {
    Renew(status, {kProgressing, kTrue, "ReplicaSetUpdated", subject + " is progressing."}, now);
  }
  const std::string reason = ProgressReason(status);
  if (reason.empty() || reason == kRolledOut || reason == kTimedOut) return;
  // The stored time is cut to the second, so one more makes sure that the whole deadline has
  // passed.
  const absl::Time deadline =
      FromTimestamp(FindCondition(status.conditions(), kProgressing)->last_update_time()) +
      absl::Seconds(int64_t{deployment.spec().progress_deadline_seconds()} + 1);
  if (now < deadline) return plan.RequeueAfter(deadline - now);
  Declare(status, {kProgressing, kFalse, kTimedOut, subject + " has timed out progressing."}, now);
}

// Repeats the ReplicaFailure of the new ReplicaSet or, if that has none, of the oldest that has.
void RepeatReplicaFailure(const std::vector<v1::ReplicaSet>& sets, const v1::ReplicaSet* new_set,
                          v1::DeploymentStatus& status) {
  const v1::ReplicaSetCondition* failure = nullptr;
  for (const v1::ReplicaSet& set : sets) {
    const auto* own = FindCondition(set.status().conditions(), kSetFailure);
    if (own != nullptr && (failure == nullptr || &set == new_set)) failure = own;
  }
  if (failure == nullptr) return RemoveCondition(status, kSetFailure);
  Declare(status, {kSetFailure, failure->status(), failure->reason(), failure->message()},
          FromTimestamp(failure->last_transition_time()));
}

}  // namespace

bool IsComplete(const v1::DeploymentSpec& spec, const v1::DeploymentStatus& status) {
  return status.replicas() == spec.replicas() && status.updated_replicas() == spec.replicas() &&
         status.available_replicas() == spec.replicas();
}

void NoteNewReplicaSet(const v1::Deployment& deployment, const std::string& set,
                       absl::string_view refusal, absl::Time now, v1::DeploymentStatus& status) {
  if (!HasDeadline(deployment)) return;
  if (refusal.empty()) return DeclareCreated(status, set, now);
  Declare(status,
          {kProgressing, kFalse, kReplicaSetCreateError,
           absl::StrCat("Replica set \"", set, "\" was refused: ", refusal)},
          now);
}

v1::DeploymentStatus StatusOfDeployment(const v1::Deployment& deployment, const Rollout& rollout,
                                        const std::vector<v1::ReplicaSet>& sets, absl::Time now,
                                        WorkloadPlan& plan) {
  v1::DeploymentStatus status = CountReplicas(deployment, rollout, sets);
  const v1::ReplicaSet* new_set = rollout.new_set ? &sets[*rollout.new_set] : nullptr;
  const bool terminating = deployment.metadata().has_deletion_timestamp();
  if (HasDeadline(deployment) && !terminating) {
    StartOrStopDeadline(deployment, new_set, now, status);
  }
  JudgeAvailability(rollout, now, status);
  if (terminating || deployment.spec().paused()) return status;

  if (HasDeadline(deployment)) {
    JudgeProgress(deployment, new_set, now, status, plan);
  } else {
    RemoveCondition(status, kProgressing);
  }
  RepeatReplicaFailure(sets, new_set, status);
  return status;
}

}  // namespace pinnace::controller_manager
