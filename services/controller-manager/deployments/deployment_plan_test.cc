#include "services/controller-manager/deployments/deployment_plan.h"

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "libs/views/deployments.h"
#include "pinnace/v1/deployment.pb.h"
#include "pinnace/v1/namespace.pb.h"
#include "services/controller-manager/deployments/annotations.h"
#include "services/controller-manager/workloads/plan_fixture.h"

namespace pinnace::controller_manager {
namespace {

using test::FromText;
using test::MakePod;
using test::MakeReplicaSet;
using test::MergeText;

// Returns the ReplicaSet "web-NUMBER" of the image "app:NUMBER", with all its pods available. It
// was last scaled for a Deployment of two replicas. Its revision is its number, unless one is
// given.
v1::ReplicaSet ReplicaSetOf(int number, int size, int revision = 0, absl::string_view more = {}) {
  v1::ReplicaSet set;
  set.mutable_metadata()->set_name(absl::StrCat("web-", number));
  StringMap& annotations = *set.mutable_metadata()->mutable_annotations();
  annotations[kRevisionAnnotation] = absl::StrCat(revision != 0 ? revision : number);
  annotations[kDesiredReplicasAnnotation] = "2";
  annotations[kMaxReplicasAnnotation] = "3";
  set.mutable_spec()->set_replicas(size);
  v1::PodTemplateSpec& pod_template = *set.mutable_spec()->mutable_template_();
  pod_template = TemplateWith(absl::StrCat("app:", number));
  (*pod_template.mutable_metadata()->mutable_labels())[kTemplateHashLabel] = "x";
  set.mutable_status()->set_replicas(size);
  set.mutable_status()->set_available_replicas(size);
  MergeText(more, set);
  return set;
}

// A Deployment of two replicas of the image "app:3".
PlanFixture DeploymentFixture(const std::string& more, const std::vector<v1::ReplicaSet>& sets) {
  PlanFixture fixture(WorkloadWith<v1::Deployment>("app:3", "spec { replicas: 2 }" + more));
  for (const v1::ReplicaSet& set : sets) fixture.AddOwned(set);
  return fixture;
}

// Describes the plan. A written ReplicaSet is shown as "IMAGE xSIZE #REVISION", and the Deployment
// by its image.
std::string DeploymentSteps(const WorkloadPlan& plan) {
  return StepsOf(plan, [](const Write& write) {
    if (std::holds_alternative<Write::Delete>(write.action)) return write.key.name;
    if (write.kind == &kinds::kDeployment) {
      return "web to " +
             BodyOf<v1::Deployment>(write).spec().template_().spec().containers(0).image();
    }
    const auto set = BodyOf<v1::ReplicaSet>(write);
    return absl::StrCat(set.spec().template_().spec().containers(0).image(), " x",
                        set.spec().replicas(), " #", RevisionIn(set.metadata().annotations()));
  });
}

std::string Annotated(absl::string_view key, absl::string_view value) {
  return absl::StrCat("metadata { annotations { key: '", key, "' value: '", value, "' } }");
}

TEST(DeploymentPlanTest, CreatesScalesAndDeletesReplicaSets) {
  const std::string recreate = "spec { strategy { type: 'Recreate' } }";
  const std::string paused = "spec { paused: true }";
  const std::string keep_one = "spec { revision_history_limit: 1 }";
  const auto roll_back = [](absl::string_view to) { return Annotated(kRollbackToAnnotation, to); };
  const std::vector<v1::ReplicaSet> history = {ReplicaSetOf(1, 0), ReplicaSetOf(2, 0),
                                               ReplicaSetOf(3, 2)};
  const struct {
    std::string name, deployment;
    std::vector<v1::ReplicaSet> sets;
    std::string want;
  } cases[] = {
      {"settled", "", history, ""},
      {"the first set", "", {}, "create app:3 x2 #1"},
      {"a rollout begins", "", {ReplicaSetOf(2, 2)}, "create app:3 x1 #3"},
      {"and goes on", "", {ReplicaSetOf(2, 2), ReplicaSetOf(3, 1)}, "update app:2 x1 #2"},
      {"not on a stale status",
       "",
       {ReplicaSetOf(2, 2), ReplicaSetOf(3, 1, 3, "metadata { generation: 2 }")},
       ""},
      {"an earlier template",
       "",
       {ReplicaSetOf(2, 2, 5), ReplicaSetOf(3, 0, 4)},
       "update app:3 x1 #6"},
      {"scaling comes first", "spec { replicas: 5 }", {ReplicaSetOf(2, 2)}, "update app:2 x5 #2"},
      {"paused", paused, {ReplicaSetOf(2, 2)}, ""},
      {"paused from the start", paused, {}, ""},
      {"Recreate scales down", recreate, {ReplicaSetOf(2, 2)}, "update app:2 x0 #2"},
      {"and then creates", recreate, {ReplicaSetOf(2, 0)}, "create app:3 x2 #3"},
      {"history over the limit", keep_one, history, "delete web-1"},
      {"not in a rollout",
       keep_one,
       {ReplicaSetOf(1, 0), ReplicaSetOf(2, 0),
        ReplicaSetOf(3, 2, 3, "status { available_replicas: 1 }")},
       ""},
      {"a user's annotation", Annotated("deployment.kubernetes.io/note", "a"), history,
       "update app:3 x2 #3"},
      {"kubectl's", Annotated("kubectl.kubernetes.io/last-applied-configuration", "a"), history,
       ""},
      {"back to a revision", roll_back("1"), history, "update web to app:1"},
      {"back to the last", roll_back("0"), history, "update web to app:2"},
      {"back to the present", roll_back("3"), history,
       "update web to app:3, warn DeploymentRollbackTemplateUnchanged"},
      {"back to none", roll_back("9"), history,
       "update web to app:3, warn DeploymentRollbackRevisionNotFound"},
      {"back to one beyond any", roll_back("99999999999"), history,
       "update web to app:3, warn DeploymentRollbackRevisionNotFound"},
      {"the present template is first given a set",
       roll_back("2"),
       {ReplicaSetOf(2, 2)},
       "create app:3 x1 #3"},
      {"with no pods beside old ones",
       roll_back("2") + recreate,
       {ReplicaSetOf(2, 2)},
       "create app:3 x0 #3"},
      {"or its revision",
       roll_back("0"),
       {ReplicaSetOf(2, 2, 5), ReplicaSetOf(3, 0, 4)},
       "update app:3 x0 #6"},
      {"a selector that no new set would match",
       "spec { selector { match_labels { key: 'pod-template-hash' value: 'x' } } }",
       {},
       "warn ReplicaSetCreateError"},
      {"being deleted", kBeingDeleted, {ReplicaSetOf(2, 2)}, ""},
      {"its new set keeps its size, but takes minReadySeconds",
       std::string(kBeingDeleted) + "spec { replicas: 5 min_ready_seconds: 5 }", history,
       "update app:3 x2 #3"},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(DeploymentSteps(DeploymentFixture(c.deployment, c.sets).Plan(PlanDeployment)), c.want)
        << c.name;
  }
}

TEST(DeploymentPlanTest, RecreateWaitsForOldPodsThatMayRun) {
  const struct {
    std::string name, pod, want;
  } cases[] = {
      {"terminating", kReadyPod + kBeingDeleted, ""},
      {"ended", kFailedPod, "create app:3 x2 #3"},
  };
  for (const auto& c : cases) {
    PlanFixture fixture =
        DeploymentFixture("spec { strategy { type: 'Recreate' } }", {ReplicaSetOf(2, 0)});
    fixture.Add(MakePod("old", {}, c.pod + "metadata { owner_references { uid: 'web-2' } }"));
    EXPECT_EQ(DeploymentSteps(fixture.Plan(PlanDeployment)), c.want) << c.name;
  }
}

TEST(DeploymentPlanTest, AnotherSpellingOfAQuantityIsTheSameTemplate) {
  const auto with_memory = [](auto workload, const char* amount) {
    auto& pod = *workload.mutable_spec()->mutable_template_()->mutable_spec();
    (*pod.mutable_containers(0)->mutable_resources()->mutable_requests())["memory"].set_value(
        amount);
    return workload;
  };
  PlanFixture fixture(with_memory(WorkloadWith<v1::Deployment>("app:3"), "1073741824"));
  fixture.AddOwned(
      with_memory(ReplicaSetOf(3, 1, 3, Annotated(kDesiredReplicasAnnotation, "1")), "1Gi"));
  EXPECT_EQ(DeploymentSteps(fixture.Plan(PlanDeployment)), "");
}

TEST(DeploymentPlanTest, SaysNoMoreOfItselfUntilItsNewSetExists) {
  const std::string created =
      "status { conditions { type: 'Progressing' status: 'True' reason: 'NewReplicaSetCreated' "
      "last_update_time { seconds: 999 } } }";
  v1::ReplicaSet without_pods = ReplicaSetOf(3, 2, 1);
  without_pods.clear_status();
  const struct {
    std::string name, deployment;
    std::vector<v1::ReplicaSet> sets;
    std::string refusal;
    std::string want;  // The revision, the observedGeneration, and the conditions in their order.
  } cases[] = {
      {"being made", "", {}, "", "#0 0 Progressing=NewReplicaSetCreated"},
      {"refused", created, {}, "the disk is full", "#0 0 Progressing=ReplicaSetCreateError"},
      {"made",
       created,
       {without_pods},
       "",
       "#1 1 Progressing=NewReplicaSetCreated Available=MinimumReplicasUnavailable"},
  };
  for (const auto& c : cases) {
    const WorkloadPlan plan =
        DeploymentFixture(c.deployment, c.sets).Plan(PlanDeployment, c.refusal);
    ASSERT_FALSE(plan.actions.empty()) << c.name;
    const auto written = BodyOf<v1::Deployment>(plan.actions.back().write);
    std::string text = absl::StrCat("#", RevisionIn(written.metadata().annotations()), " ",
                                    written.status().observed_generation());
    for (const v1::DeploymentCondition& condition : written.status().conditions()) {
      absl::StrAppend(&text, " ", condition.type(), "=", condition.reason());
    }
    EXPECT_EQ(text, c.want) << c.name;
  }
}

TEST(DeploymentPlanTest, ClaimsNoNewSetInANamespaceThatIsBeingDeleted) {
  PlanFixture fixture = DeploymentFixture("", {});
  fixture.Add(FromText<v1::Namespace>("metadata { name: 'default' }" + kBeingDeleted));
  EXPECT_TRUE(fixture.Plan(PlanDeployment).actions.empty());
}

TEST(DeploymentPlanTest, CountsACollision) {
  PlanFixture fixture = DeploymentFixture("", {});
  fixture.Add(MakeReplicaSet(HashedName("web", HashOf(TemplateWith("app:3"), 0)), 1));
  const WorkloadPlan collided = fixture.Plan(PlanDeployment);
  EXPECT_EQ(DeploymentSteps(collided), "");
  EXPECT_EQ(StatusIn<v1::Deployment>(collided).collision_count(), 1);
}

}  // namespace
}  // namespace pinnace::controller_manager
