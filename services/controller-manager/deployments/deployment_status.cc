#include "services/controller-manager/deployments/deployment_status.h"

#include <limits>

#include <absl/strings/str_cat.h>

#include "libs/api/conditions.h"

namespace pinnace {
namespace {

constexpr char kProgressing[] = "Progressing";
constexpr char kRolledOut[] = "NewReplicaSetAvailable";
constexpr char kTimedOut[] = "ProgressDeadlineExceeded";
constexpr char kPaused[] = "DeploymentPaused";

bool HasDeadline(const v1::Deployment& deployment) {
  return deployment.spec().progress_deadline_seconds() != std::numeric_limits<int32_t>::max();
}

void Renew(v1::DeploymentStatus& status, const ConditionState& state, absl::Time now) {
  *SetCondition(*status.mutable_conditions(), state, now).mutable_last_update_time() =
      ToTimestamp(now);
}

// Leaves alone a condition that has that status and reason.
void Declare(v1::DeploymentStatus& status, const ConditionState& state, absl::Time now) {
  const v1::DeploymentCondition* old = FindCondition(status.conditions(), state.type);
  if (old == nullptr || old->status() != state.status || old->reason() != state.reason)
    Renew(status, state, now);
}

bool HasProgressed(const v1::DeploymentStatus& before, const v1::DeploymentStatus& after) {
  return after.updated_replicas() > before.updated_replicas() ||
         after.replicas() - after.updated_replicas() <
             before.replicas() - before.updated_replicas() ||
         after.ready_replicas() > before.ready_replicas() ||
         after.available_replicas() > before.available_replicas();
}

void JudgeProgress(const v1::Deployment& deployment, const std::string& subject, bool has_newest,
                   absl::Time now, v1::DeploymentStatus& status, WorkloadPlan& plan) {
  const auto reason = [&] {
    const v1::DeploymentCondition* condition = FindCondition(status.conditions(), kProgressing);
    return condition != nullptr ? condition->reason() : "";
  };
  if (deployment.spec().paused()) {
    if (reason() != kTimedOut)
      Declare(status, {kProgressing, kUnknown, kPaused, "Deployment is paused"}, now);
    return;
  }
  if (reason() == kPaused)
    Renew(status, {kProgressing, kUnknown, "DeploymentResumed", "Deployment is resumed"}, now);
  if (reason().empty() && has_newest) {
    Renew(status, {kProgressing, kTrue, "FoundNewReplicaSet", "Found new " + subject}, now);
  }
  if (reason() == kRolledOut && status.replicas() == status.updated_replicas()) return;

  if (IsComplete(deployment.spec(), status)) {
    return Declare(
        status, {kProgressing, kTrue, kRolledOut, subject + " has successfully progressed."}, now);
  }
  if (HasProgressed(deployment.status(), status)) {
    Renew(status, {kProgressing, kTrue, "ReplicaSetUpdated", subject + " is progressing."}, now);
  }
  if (reason().empty() || reason() == kRolledOut || reason() == kTimedOut) return;
  // The stored time is cut to the second, so one more makes sure that the whole deadline has
  // passed.
  const absl::Time deadline =
      FromTimestamp(FindCondition(status.conditions(), kProgressing)->last_update_time()) +
      absl::Seconds(int64_t{deployment.spec().progress_deadline_seconds()} + 1);
  if (now < deadline) return plan.LookAgainAfter(deadline - now);
  Declare(status, {kProgressing, kFalse, kTimedOut, subject + " has timed out progressing."}, now);
}

void RemoveCondition(v1::DeploymentStatus& status, absl::string_view type) {
  auto& conditions = *status.mutable_conditions();
  conditions.erase(std::remove_if(conditions.begin(), conditions.end(),
                                  [&](const auto& each) { return each.type() == type; }),
                   conditions.end());
}

}  // namespace

bool IsComplete(const v1::DeploymentSpec& spec, const v1::DeploymentStatus& status) {
  return status.replicas() == spec.replicas() && status.updated_replicas() == spec.replicas() &&
         status.available_replicas() == spec.replicas();
}

void NoteNewVersion(const v1::Deployment& deployment, const std::string& set, absl::Time now,
                    v1::DeploymentStatus& status) {
  if (!HasDeadline(deployment)) return;
  Renew(status,
        {kProgressing, kTrue, "NewReplicaSetCreated",
         absl::StrCat("Created new replica set \"", set, "\"")},
        now);
}

v1::DeploymentStatus StatusOfDeployment(const v1::Deployment& deployment, const Rollout& rollout,
                                        const std::vector<v1::ReplicaSet>& sets, absl::Time now,
                                        WorkloadPlan& plan) {
  v1::DeploymentStatus status;
  *status.mutable_conditions() = deployment.status().conditions();
  if (deployment.status().has_collision_count())
    status.set_collision_count(deployment.status().collision_count());
  status.set_observed_generation(deployment.metadata().generation());
  int64_t wanted = 0;
  const v1::ReplicaSetCondition* failure = nullptr;
  for (size_t i = 0; i < sets.size(); ++i) {
    const v1::ReplicaSetStatus& part = sets[i].status();
    wanted += rollout.versions[i].size;
    status.set_replicas(status.replicas() + part.replicas());
    status.set_ready_replicas(status.ready_replicas() + part.ready_replicas());
    status.set_available_replicas(status.available_replicas() + part.available_replicas());
    if (i == rollout.newest) status.set_updated_replicas(part.replicas());
    const auto* failing = FindCondition(part.conditions(), "ReplicaFailure");
    if (failing != nullptr && (failure == nullptr || i == rollout.newest)) failure = failing;
  }
  status.set_unavailable_replicas(static_cast<int32_t>(std::clamp<int64_t>(
      wanted - status.available_replicas(), 0, std::numeric_limits<int32_t>::max())));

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
  if (HasDeadline(deployment)) {
    const std::string subject =
        rollout.newest
            ? absl::StrCat("ReplicaSet \"", sets[*rollout.newest].metadata().name(), "\"")
            : absl::StrCat("Deployment \"", deployment.metadata().name(), "\"");
    JudgeProgress(deployment, subject, rollout.newest.has_value(), now, status, plan);
  } else {
    RemoveCondition(status, kProgressing);
  }
  if (failure != nullptr) {
    Declare(status, {failure->type(), failure->status(), failure->reason(), failure->message()},
            now);
  } else {
    RemoveCondition(status, "ReplicaFailure");
  }
  return status;
}

}  // namespace pinnace
