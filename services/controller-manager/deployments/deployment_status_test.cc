#include "services/controller-manager/deployments/deployment_status.h"

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "services/controller-manager/workloads/plan_fixture.h"

namespace pinnace::controller_manager {
namespace {

using test::MakeReplicaSet;

// Returns the status of a Deployment of one replica. `more` is merged into the Deployment.
v1::DeploymentStatus StatusWith(const std::string& more, const std::vector<OwnedReplicaSet>& sets,
                                WorkloadPlan& plan) {
  const ObjectPtr deployment = Object::From(WorkloadWith<v1::Deployment>("app:2", more));
  return StatusOfDeployment(ParsedDeployment(*deployment), sets, /*min_available=*/1, kPlanTime,
                            plan);
}

OwnedReplicaSet OldSetWith(const std::string& more) {
  return OwnedReplicaSet::Of(Object::From(MakeReplicaSet("old", 1, more)), /*is_new=*/false);
}

OwnedReplicaSet NewSetWith(const std::string& more) {
  return OwnedReplicaSet::Of(Object::From(MakeReplicaSet("new", 1, more)), /*is_new=*/true);
}

// Returns a status that counts one old pod and one new, and has been Progressing since `second`.
std::string ProgressingSince(int second, absl::string_view reason) {
  return absl::StrCat("status { replicas: 2 updated_replicas: 1 conditions { type: 'Progressing' ",
                      "status: 'True' reason: '", reason, "' last_update_time { seconds: ", second,
                      " } } }");
}

TEST(DeploymentStatusTest, JudgesProgressAndAvailability) {
  const std::string paused = "spec { paused: true }";
  const std::string one_pod = "status { replicas: 1 }";
  const std::string ready = "status { replicas: 1 ready_replicas: 1 available_replicas: 1 }";
  const std::string failing =
      "status { conditions { type: 'ReplicaFailure' status: 'True' reason: 'FailedCreate' } }";
  const std::string recent = ProgressingSince(900, "ReplicaSetUpdated");
  const std::string overdue = ProgressingSince(100, "ReplicaSetUpdated");
  const struct {
    std::string name, deployment, old_set, new_set;
    std::string want;  // The reasons of the conditions, in their order.
    std::optional<absl::Duration> want_again_after;
  } cases[] = {
      {"complete", recent, "", ready, "MinimumReplicasAvailable NewReplicaSetAvailable"},
      {"stalled", recent, one_pod, one_pod, "ReplicaSetUpdated MinimumReplicasUnavailable",
       absl::Seconds(501)},
      {"timed out", overdue, one_pod, one_pod,
       "MinimumReplicasUnavailable ProgressDeadlineExceeded"},
      {"an old pod went", overdue, "", one_pod, "MinimumReplicasUnavailable ReplicaSetUpdated",
       absl::Seconds(601)},
      {"a pod fails after the rollout", ProgressingSince(100, "NewReplicaSetAvailable"), "",
       one_pod, "NewReplicaSetAvailable MinimumReplicasUnavailable"},
      {"paused", overdue + paused, one_pod, one_pod, "DeploymentPaused MinimumReplicasUnavailable"},
      {"paused too late", ProgressingSince(100, "ProgressDeadlineExceeded") + paused, one_pod,
       one_pod, "ProgressDeadlineExceeded MinimumReplicasUnavailable"},
      {"resumed", ProgressingSince(100, "DeploymentPaused"), one_pod, one_pod,
       "DeploymentResumed MinimumReplicasUnavailable", absl::Seconds(601)},
      {"an adopted set", "", "", "", "FoundNewReplicaSet MinimumReplicasUnavailable",
       absl::Seconds(601)},
      {"no deadline", overdue + "spec { progress_deadline_seconds: 2147483647 }", one_pod, one_pod,
       "MinimumReplicasUnavailable"},
      {"a failing set", recent, one_pod + failing, one_pod,
       "ReplicaSetUpdated MinimumReplicasUnavailable FailedCreate", absl::Seconds(501)},
      {"being deleted", overdue + kBeingDeleted, one_pod, one_pod,
       "ReplicaSetUpdated MinimumReplicasUnavailable"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    WorkloadPlan plan;
    const v1::DeploymentStatus status =
        StatusWith(c.deployment, {OldSetWith(c.old_set), NewSetWith(c.new_set)}, plan);
    std::vector<std::string> reasons;
    for (const auto& condition : status.conditions()) reasons.push_back(condition.reason());
    EXPECT_EQ(absl::StrJoin(reasons, " "), c.want);
    EXPECT_EQ(plan.again_after, c.want_again_after);
  }
}

TEST(DeploymentStatusTest, AReplicaFailureKeepsTheTimeThatItHasInTheSet) {
  const OwnedReplicaSet set = OldSetWith(R"(status { conditions {
      type: "ReplicaFailure" status: "True" last_transition_time { seconds: 5 } } })");
  WorkloadPlan plan;
  const v1::DeploymentStatus status = StatusWith("", {set}, plan);
  EXPECT_EQ(status.conditions().rbegin()->last_transition_time().seconds(), 5);
  EXPECT_EQ(status.conditions().rbegin()->last_update_time().seconds(), 5);
}

}  // namespace
}  // namespace pinnace::controller_manager
