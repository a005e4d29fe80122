#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <absl/strings/substitute.h>
#include <gmock/gmock.h>

#include "libs/object/conditions.h"
#include "libs/views/scale.h"
#include "libs/views/workloads.h"
#include "pinnace/v1/deployment.pb.h"
#include "tests/scenarios/controllers/workload_fixture.h"

namespace pinnace::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::SizeIs;
using testing::UnorderedElementsAre;

constexpr char kNeverReady[] =
    R"({"spec":{"template":{"metadata":{"annotations":{"pinnace.dev/ready":"false"}}}}})";

class DeploymentTest : public WorkloadScenario {
 protected:
  std::vector<int> ReplicaSetSizes() const {
    std::vector<int> sizes;
    for (const ObjectPtr& set : cluster_.List(kinds::kReplicaSet)) {
      sizes.push_back(ReplicasOf(*set));
    }
    return sizes;
  }
  std::string ProgressReason() const {
    return FindCondition(StatusOf<v1::Deployment>().conditions(), "Progressing")->reason();
  }
};

// Runs one rollout, whose size and bounds the seed picks, while the control plane is killed and
// delayed. Checks the rollout's bounds at every stored change.
void RollOutWithFaults(uint64_t seed) {
  Random random(seed);
  const auto below = [&](int bound) { return static_cast<int>(random.Below(bound)); };
  const int replicas = 1 + below(12);
  const int surge = below(4);
  const int unavailable = std::max(below(4), surge == 0 ? 1 : 0);
  VirtualCluster cluster({.seed = seed});
  const WorkloadParts parts = {
      .spec = absl::Substitute(
          "replicas: $0, strategy: {rollingUpdate: {maxSurge: $1, maxUnavailable: $2}},", replicas,
          surge, unavailable),
      .pod_annotations = absl::StrCat("pinnace.dev/start-delay: ", 1 + below(200), "ms,")};
  ASSERT_THAT(cluster.Create(*MakeWorkload(kinds::kDeployment, parts)).status, IsOk());
  const auto is_rolled_out = [&] {
    const auto deployment = cluster.Find(kinds::kDeployment, Key("web"))->As<v1::Deployment>();
    const v1::DeploymentStatus& status = deployment.status();
    return status.observed_generation() == deployment.metadata().generation() &&
           status.replicas() == replicas && status.updated_replicas() == replicas &&
           status.available_replicas() == replicas;
  };
  ASSERT_TRUE(cluster.RunUntil(is_rolled_out));

  int pods = replicas;
  int ready = replicas;
  const auto count = [&](const ObjectPtr& pod, int change) {
    if (pod == nullptr || &pod->kind() != &kinds::kPod || pod->terminating()) return;
    pods += change;
    if (IsPodReady(*pod)) ready += change;
  };
  cluster.Observe([&](const ObjectPtr& before, const ObjectPtr& after) {
    count(before, -1);
    count(after, +1);
    EXPECT_LE(pods, replicas + surge);
    EXPECT_GE(ready, replicas - unavailable);
  });
  ASSERT_THAT(cluster.Patch(kinds::kDeployment, Key("web"), ImagePatch("app:2")).status, IsOk());
  const bool changes_again = below(3) == 0;
  constexpr std::array kVictims = {"controller-manager", "controller-manager", "scheduler",
                                   "api-server"};
  for (int round = 0; round < 12; ++round) {
    const std::string victim = kVictims[below(kVictims.size())];
    cluster.SetFaults("controller-manager",
                      {.watch_delay = absl::Milliseconds(below(2) * below(100)),
                       .write_delay = absl::Milliseconds(below(2) * below(100)),
                       .drop_write_replies = below(8) == 0});
    cluster.RunFor(absl::Milliseconds(below(150)));
    cluster.Kill(victim);
    cluster.RunFor(absl::Milliseconds(below(20)));
    cluster.Start(victim);
    if (round == 4 && changes_again) {
      ASSERT_TRUE(cluster.RunUntil([&] {
        return cluster.Patch(kinds::kDeployment, Key("web"), ImagePatch("app:3")).status.ok();
      }));
    }
  }
  cluster.SetFaults("controller-manager", {});
  ASSERT_TRUE(cluster.RunUntil(is_rolled_out));
  cluster.Settle();
  EXPECT_THAT(cluster.List(kinds::kPod), SizeIs(replicas));
  for (const ObjectPtr& pod : cluster.List(kinds::kPod)) {
    EXPECT_EQ(ImageOf(*pod), changes_again ? "app:3" : "app:2");
  }
}

TEST(RolloutTest, KeepsItsBoundsAndFinishesWhileControllersAreKilled) {
  for (uint64_t seed = 1; seed <= 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(absl::StrCat("seed ", seed));
    RollOutWithFaults(seed);
  }
}

TEST_F(DeploymentTest, ScalesTheReplicaSetsOfAStuckRolloutInProportion) {
  CreateWorkload(
      kinds::kDeployment,
      {.spec = "replicas: 10, strategy: {rollingUpdate: {maxSurge: 3, maxUnavailable: 2}},"});
  PatchWorkload(kinds::kDeployment, kNeverReady);
  EXPECT_THAT(ReplicaSetSizes(), UnorderedElementsAre(8, 5));
  ExpectOkAndSettle(cluster_.Scale(kinds::kDeployment, Key("web"), 15));
  EXPECT_THAT(ReplicaSetSizes(), UnorderedElementsAre(11, 7));
}

TEST_F(DeploymentTest, TheDeadlineRunsOnlyWhileItIsNotPaused) {
  CreateWorkload(kinds::kDeployment, {.spec = "replicas: 2, progressDeadlineSeconds: 60,"});
  PatchWorkload(kinds::kDeployment, kNeverReady);
  PatchWorkload(kinds::kDeployment, R"({"spec":{"paused":true}})");
  cluster_.RunFor(absl::Minutes(2));
  EXPECT_EQ(ProgressReason(), "DeploymentPaused");
  PatchWorkload(kinds::kDeployment, R"({"spec":{"paused":false}})");
  cluster_.RunFor(absl::Seconds(55));
  EXPECT_NE(ProgressReason(), "ProgressDeadlineExceeded");
  cluster_.RunFor(absl::Seconds(10));
  EXPECT_EQ(ProgressReason(), "ProgressDeadlineExceeded");
}

TEST_F(DeploymentTest, RecreateWaitsForTheLastOldPod) {
  CreateWorkload(kinds::kDeployment, {.spec = "replicas: 2, strategy: {type: Recreate},"});
  const ObjectKey lingering = Pods()[0]->key();
  Patch(kinds::kPod, lingering, R"({"metadata":{"finalizers":["example.com/hold"]}})");
  cluster_.Kill(std::string(Pods()[0]->node_name()));
  PatchWorkload(kinds::kDeployment, ImagePatch("app:2"));
  EXPECT_THAT(Images(), SizeIs(0));
  Patch(kinds::kPod, lingering, R"({"metadata":{"finalizers":null}})");
  ExpectOkAndSettle(cluster_.Delete(kinds::kPod, lingering, {.grace_seconds = 0}));
  EXPECT_THAT(Images(), ElementsAre("app:2", "app:2"));
}

TEST_F(DeploymentTest, ReusesAnEarlierReplicaSetAndTrimsItsHistory) {
  CreateWorkload(kinds::kDeployment, {.spec = "replicas: 1, revisionHistoryLimit: 2,"});
  for (const char* image : {"app:2", "app:1"}) PatchWorkload(kinds::kDeployment, ImagePatch(image));
  EXPECT_THAT(ReplicaSetSizes(), UnorderedElementsAre(1, 0));
  EXPECT_EQ(cluster_.Find(kinds::kDeployment, Key("web"))->Annotation(kRevisionAnnotation), "3");
  for (const char* image : {"app:4", "app:5", "app:6"}) {
    PatchWorkload(kinds::kDeployment, ImagePatch(image));
  }
  EXPECT_THAT(ReplicaSetSizes(), UnorderedElementsAre(1, 0, 0));
}

TEST(KeepSpreadTest, LeavesOnePodInEachZone) {
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    VirtualCluster cluster({.nodes = 6, .seed = seed});
    const WorkloadParts parts = {.spec = "replicas: 6,",
                                 .annotations = "pinnace.dev/keep-spread: 'true',"};
    ASSERT_THAT(cluster.Create(*MakeWorkload(kinds::kDeployment, parts)).status, IsOk());
    cluster.Settle();
    ASSERT_THAT(cluster.Scale(kinds::kDeployment, Key("web"), 3).status, IsOk());
    cluster.Settle();
    std::vector<std::string> zones;
    for (const ObjectPtr& pod : cluster.List(kinds::kPod)) {
      const ObjectPtr node = cluster.Find(kinds::kNode, {"", std::string(pod->node_name())});
      zones.emplace_back(node->labels().Find(kZoneLabel).value_or(""));
    }
    EXPECT_THAT(zones, UnorderedElementsAre("zone-a", "zone-b", "zone-c")) << "seed " << seed;
  }
}

TEST_F(DeploymentTest, AReplicaThatIsReplacedFirstIsNeverMissing) {
  CreateWorkload(kinds::kDeployment, {.spec = "replicas: 1,",
                                      .pod_annotations = "pinnace.dev/start-delay: 5s,",
                                      .annotations = "pinnace.dev/replace-before-evict: 'true',"});
  cluster_.RunFor(absl::Seconds(6));
  const ObjectPtr first = Pods().at(0);
  cluster_.Observe([&](const ObjectPtr&, const ObjectPtr&) { EXPECT_FALSE(ReadyPods().empty()); });
  EXPECT_EQ(Evict(*first).code(), absl::StatusCode::kResourceExhausted);
  cluster_.RunFor(absl::Seconds(4));
  EXPECT_THAT(Pods(), SizeIs(2));
  cluster_.RunFor(absl::Seconds(2));
  ASSERT_THAT(Pods(), SizeIs(1));
  EXPECT_NE(Pods()[0]->uid(), first->uid());
}

TEST_F(DeploymentTest, ABudgetLetsOnePodGoAtATime) {
  CreateWorkload(kinds::kDeployment,
                 {.spec = "replicas: 3,", .pod_annotations = "pinnace.dev/start-delay: 5s,"});
  Create(
      *FromYaml("apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: web}\n"
                "spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}"));
  cluster_.RunFor(absl::Seconds(6));
  const std::vector<ObjectPtr> pods = Pods();
  cluster_.SetFaults(kControllerManagerName, {.watch_delay = absl::Milliseconds(500)});
  EXPECT_THAT(Evict(*pods[0]), IsOk());
  for (int tenth = 0; tenth < 40; ++tenth) {
    EXPECT_EQ(Evict(*pods[1]).code(), absl::StatusCode::kResourceExhausted);
    cluster_.RunFor(absl::Milliseconds(100));
  }
  cluster_.RunFor(absl::Seconds(5));
  EXPECT_THAT(Evict(*pods[1]), IsOk());
  EXPECT_THAT(Images(), Each("app:1"));
}

}  // namespace
}  // namespace pinnace::test
