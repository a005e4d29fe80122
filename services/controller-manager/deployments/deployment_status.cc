#include "services/controller-manager/deployments/deployment_status.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/object/conditions.h"

namespace pinnace::controller_manager {
namespace {

// The types of a Deployment's conditions.
constexpr char kAvailable[] = "Available";
constexpr char kProgressing[] = "Progressing";
constexpr char kReplicaFailure[] = "ReplicaFailure";

// The reasons of the Progressing condition that later syncs read back.
constexpr char kNewReplicaSetAvailable[] = "NewReplicaSetAvailable";
constexpr char kProgressDeadlineExceeded[] = "ProgressDeadlineExceeded";
constexpr char kDeploymentPaused[] = "DeploymentPaused";

bool HasProgressDeadline(const ParsedDeployment& deployment) {
  return deployment.progress_deadline_seconds() != std::numeric_limits<int32_t>::max();
}

// Returns the reason of the Progressing condition, or empty if there is no such condition.
std::string ProgressReason(const v1::DeploymentStatus& status) {
  const v1::DeploymentCondition* condition = FindCondition(status.conditions(), kProgressing);
  return condition != nullptr ? condition->reason() : "";
}

void RemoveCondition(v1::DeploymentStatus& status, absl::string_view type) {
  auto& conditions = *status.mutable_conditions();
  const auto has_type = [&](const auto& condition) { return condition.type() == type; };
  conditions.erase(std::remove_if(conditions.begin(), conditions.end(), has_type),
                   conditions.end());
}

// Sets the condition and its lastUpdateTime, and moves it to the end of the list.
void RenewCondition(v1::DeploymentStatus& status, const ConditionState& state, absl::Time now) {
  v1::DeploymentCondition condition = SetCondition(*status.mutable_conditions(), state, now);
  *condition.mutable_last_update_time() = ToTimestamp(now);
  RemoveCondition(status, state.type);
  *status.add_conditions() = std::move(condition);
}

// Renews the condition, unless it has that status and reason already.
void EnsureCondition(v1::DeploymentStatus& status, const ConditionState& state, absl::Time now) {
  const v1::DeploymentCondition* old = FindCondition(status.conditions(), state.type);
  if (old == nullptr || old->status() != state.status || old->reason() != state.reason) {
    RenewCondition(status, state, now);
  }
}

void NoteCreated(v1::DeploymentStatus& status, absl::string_view set_name, absl::Time now) {
  const std::string message = absl::StrCat("Created new replica set \"", set_name, "\"");
  EnsureCondition(status, {kProgressing, kTrue, "NewReplicaSetCreated", message}, now);
}

int OldReplicas(const v1::DeploymentStatus& status) {
  return status.replicas() - status.updated_replicas();
}

bool HasProgressed(const v1::DeploymentStatus& before, const v1::DeploymentStatus& after) {
  return after.updated_replicas() > before.updated_replicas() ||
         OldReplicas(after) < OldReplicas(before) ||
         after.ready_replicas() > before.ready_replicas() ||
         after.available_replicas() > before.available_replicas();
}

// Returns a status with the present counts, and with the conditions as they were.
v1::DeploymentStatus CountReplicas(const ParsedDeployment& deployment,
                                   absl::Span<const OwnedReplicaSet> sets) {
  v1::DeploymentStatus status;
  *status.mutable_conditions() = deployment.status().conditions();
  if (deployment.status().has_collision_count()) {
    status.set_collision_count(deployment.status().collision_count());
  }
  status.set_observed_generation(deployment.metadata().generation());
  int64_t wanted = 0;
  for (const OwnedReplicaSet& set : sets) {
    wanted += set.settings.replicas;
    status.set_replicas(status.replicas() + set.status.replicas());
    status.set_ready_replicas(status.ready_replicas() + set.status.ready_replicas());
    status.set_available_replicas(status.available_replicas() + set.status.available_replicas());
    if (set.is_new) status.set_updated_replicas(set.status.replicas());
  }
  const int64_t unavailable = std::clamp<int64_t>(wanted - status.available_replicas(), 0,
                                                  std::numeric_limits<int32_t>::max());
  status.set_unavailable_replicas(static_cast<int32_t>(unavailable));
  return status;
}

void SetAvailableCondition(int min_available, absl::Time now, v1::DeploymentStatus& status) {
  const ConditionState available = {kAvailable, kTrue, "MinimumReplicasAvailable",
                                    "Deployment has minimum availability."};
  const ConditionState unavailable = {kAvailable, kFalse, "MinimumReplicasUnavailable",
                                      "Deployment does not have minimum availability."};
  const bool has_minimum = status.available_replicas() >= min_available;
  EnsureCondition(status, has_minimum ? available : unavailable, now);
}

// Stops the progress deadline for a pause. Starts it on a resume, and for a new ReplicaSet that was
// not noted when it was created. `new_set` is null if there is none.
void StartOrStopDeadline(const ParsedDeployment& deployment, const OwnedReplicaSet* new_set,
                         absl::Time now, v1::DeploymentStatus& status) {
  const std::string reason = ProgressReason(status);
  if (reason == kProgressDeadlineExceeded) return;
  if (deployment.paused()) {
    EnsureCondition(status, {kProgressing, kUnknown, kDeploymentPaused, "Deployment is paused"},
                    now);
  } else if (reason == kDeploymentPaused) {
    RenewCondition(status, {kProgressing, kUnknown, "DeploymentResumed", "Deployment is resumed"},
                   now);
  } else if (new_set != nullptr && reason == kReplicaSetCreateError) {
    NoteCreated(status, new_set->object->name(), now);
  } else if (new_set != nullptr && reason.empty()) {
    const std::string message =
        absl::StrCat("Found new replica set \"", new_set->object->name(), "\"");
    RenewCondition(status, {kProgressing, kTrue, "FoundNewReplicaSet", message}, now);
  }
}

// Returns when the rollout times out unless it progresses, or nothing if no deadline is running.
std::optional<absl::Time> ProgressDeadlineOf(const ParsedDeployment& deployment,
                                             const v1::DeploymentStatus& status) {
  const std::string reason = ProgressReason(status);
  if (reason.empty() || reason == kNewReplicaSetAvailable || reason == kProgressDeadlineExceeded) {
    return std::nullopt;
  }
  const v1::DeploymentCondition& progressing = *FindCondition(status.conditions(), kProgressing);
  const absl::Time last_progress = FromTimestamp(progressing.last_update_time());
  // The stored time is truncated to whole seconds, so one more second makes sure that the whole
  // deadline has passed.
  return last_progress + absl::Seconds(deployment.progress_deadline_seconds()) + absl::Seconds(1);
}

void SetProgressingCondition(const ParsedDeployment& deployment, const OwnedReplicaSet* new_set,
                             absl::Time now, v1::DeploymentStatus& status, WorkloadPlan& plan) {
  const std::string reason = ProgressReason(status);
  if (reason == kReplicaSetCreateError) return;
  // A finished rollout stays finished until there are old pods again, even if new pods fail.
  if (reason == kNewReplicaSetAvailable && OldReplicas(status) == 0) return;

  const Object& subject = new_set != nullptr ? *new_set->object : deployment.object();
  const auto message = [&](absl::string_view predicate) {
    return absl::StrCat(subject.kind().name, " \"", subject.name(), "\" ", predicate);
  };
  if (IsComplete(deployment, status)) {
    EnsureCondition(
        status,
        {kProgressing, kTrue, kNewReplicaSetAvailable, message("has successfully progressed.")},
        now);
    return;
  }
  if (HasProgressed(deployment.status(), status)) {
    RenewCondition(status, {kProgressing, kTrue, "ReplicaSetUpdated", message("is progressing.")},
                   now);
  }
  const std::optional<absl::Time> deadline = ProgressDeadlineOf(deployment, status);
  if (!deadline) return;
  if (now < *deadline) {
    plan.RequeueAfter(*deadline - now);
    return;
  }
  EnsureCondition(
      status,
      {kProgressing, kFalse, kProgressDeadlineExceeded, message("has timed out progressing.")},
      now);
}

// Copies the ReplicaFailure condition of the new ReplicaSet or, if that has none, of the oldest
// ReplicaSet that has one.
void CopyReplicaFailure(absl::Span<const OwnedReplicaSet> sets, v1::DeploymentStatus& status) {
  const v1::ReplicaSetCondition* failure = nullptr;
  for (const OwnedReplicaSet& set : sets) {
    const auto* condition = FindCondition(set.status.conditions(), kReplicaFailure);
    if (condition != nullptr && (failure == nullptr || set.is_new)) failure = condition;
  }
  if (failure == nullptr) {
    RemoveCondition(status, kReplicaFailure);
    return;
  }
  EnsureCondition(status,
                  {kReplicaFailure, failure->status(), failure->reason(), failure->message()},
                  FromTimestamp(failure->last_transition_time()));
}

}  // namespace

bool IsComplete(const ParsedDeployment& deployment, const v1::DeploymentStatus& status) {
  const int wanted = deployment.replicas();
  return status.replicas() == wanted && status.updated_replicas() == wanted &&
         status.available_replicas() == wanted;
}

void NoteNewReplicaSet(const ParsedDeployment& deployment, absl::string_view set_name,
                       absl::string_view refusal, absl::Time now, v1::DeploymentStatus& status) {
  if (!HasProgressDeadline(deployment)) return;
  if (refusal.empty()) {
    NoteCreated(status, set_name, now);
    return;
  }
  const std::string message = absl::StrCat("Replica set \"", set_name, "\" was refused: ", refusal);
  EnsureCondition(status, {kProgressing, kFalse, kReplicaSetCreateError, message}, now);
}

v1::DeploymentStatus StatusOfDeployment(const ParsedDeployment& deployment,
                                        absl::Span<const OwnedReplicaSet> sets, int min_available,
                                        absl::Time now, WorkloadPlan& plan) {
  v1::DeploymentStatus status = CountReplicas(deployment, sets);
  const OwnedReplicaSet* new_set = FindNewReplicaSet(sets);
  const bool terminating = deployment.object().terminating();
  if (HasProgressDeadline(deployment) && !terminating) {
    StartOrStopDeadline(deployment, new_set, now, status);
  }
  SetAvailableCondition(min_available, now, status);
  if (terminating || deployment.paused()) return status;

  if (HasProgressDeadline(deployment)) {
    SetProgressingCondition(deployment, new_set, now, status, plan);
  } else {
    RemoveCondition(status, kProgressing);
  }
  CopyReplicaFailure(sets, status);
  return status;
}

}  // namespace pinnace::controller_manager
