#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "libs/contracts/numbered_node.h"
#include "libs/object/conditions.h"
#include "libs/views/jobs.h"
#include "pinnace/v1/daemon_set.pb.h"
#include "tests/scenarios/controllers/workload_fixture.h"

namespace pinnace::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

using DaemonSetTest = WorkloadScenario;
using StatefulSetTest = WorkloadScenario;
using JobTest = WorkloadScenario;

constexpr char kClaimTemplate[] =
    "volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], "
    "resources: {requests: {storage: 1Gi}}}}],";

TEST_F(DaemonSetTest, FollowsTheNodesAndOutlastsTheirSilence) {
  CreateWorkload(kinds::kDaemonSet, {});
  cluster_.AddNode(NumberedNode(4));
  Patch(kinds::kNode, {"", "node-1"}, R"({"spec":{"taints":[{"key":"a","effect":"NoExecute"}]}})");
  EXPECT_THAT(NodesOfPods(), ElementsAre("node-2", "node-3", "node-4"));
  cluster_.Kill("node-2");
  cluster_.RunFor(absl::Minutes(1));
  EXPECT_THAT(Images(), SizeIs(3));
  EXPECT_EQ(StatusOf<v1::DaemonSet>().number_ready(), 2);
}

TEST_F(DaemonSetTest, RollsOneNodeAtATime) {
  CreateWorkload(kinds::kDaemonSet, {.pod_annotations = "pinnace.dev/start-delay: 1s,"});
  cluster_.RunFor(absl::Seconds(2));
  cluster_.Observe([&](const ObjectPtr&, const ObjectPtr&) { EXPECT_GE(ReadyPods().size(), 2); });
  PatchWorkload(kinds::kDaemonSet, ImagePatch("app:2"));
  cluster_.RunFor(absl::Seconds(5));
  EXPECT_THAT(Images(), ElementsAre("app:2", "app:2", "app:2"));
}

TEST_F(DaemonSetTest, WithASurgeNoNodeGoesWithout) {
  CreateWorkload(kinds::kDaemonSet,
                 {.spec = "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}},",
                  .pod_annotations = "pinnace.dev/start-delay: 1s,"});
  cluster_.RunFor(absl::Seconds(2));
  cluster_.Observe([&](const ObjectPtr&, const ObjectPtr&) {
    EXPECT_GE(ReadyPods().size(), 3);
    EXPECT_LE(Images().size(), 4);
  });
  PatchWorkload(kinds::kDaemonSet, ImagePatch("app:2"));
  cluster_.RunFor(absl::Seconds(5));
  EXPECT_THAT(Images(), ElementsAre("app:2", "app:2", "app:2"));
}

TEST_F(StatefulSetTest, StartsInOrderAndUpdatesDownToThePartition) {
  CreateWorkload(
      kinds::kStatefulSet,
      {.spec = "replicas: 3, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}},",
       .pod_annotations = "pinnace.dev/start-delay: 1s,"});
  EXPECT_THAT(Pods(), SizeIs(1));
  cluster_.RunFor(absl::Seconds(4));
  PatchWorkload(kinds::kStatefulSet, ImagePatch("app:2"));
  EXPECT_THAT(Images(), ElementsAre("app:1", "app:1", "app:2"));
  cluster_.RunFor(absl::Seconds(4));
  Delete(kinds::kPod, Key("web-0"));
  EXPECT_THAT(Images(), ElementsAre("app:1", "app:2", "app:2"));
}

TEST_F(StatefulSetTest, APodOnADeadNodeIsReplacedOnlyWhenItIsForcedOut) {
  CreateWorkload(kinds::kStatefulSet, {.spec = "replicas: 3, podManagementPolicy: Parallel,"});
  const ObjectPtr first = Pod("web-1");
  cluster_.Kill(std::string(first->node_name()));
  cluster_.RunFor(absl::Minutes(10));
  EXPECT_EQ(Pod("web-1")->uid(), first->uid());
  ExpectOkAndSettle(cluster_.Delete(kinds::kPod, first->key(), {.grace_seconds = 0}));
  EXPECT_THAT(ReadyPods(), SizeIs(3));
}

TEST_F(StatefulSetTest, UnderRetainAClaimOutlivesTheSetThatWasItsPlainOwner) {
  CreateWorkload(kinds::kStatefulSet, {.spec = kClaimTemplate});
  Patch(kinds::kPersistentVolumeClaim, Key("data-web-0"),
        absl::StrCat(R"({"metadata":{"ownerReferences":[{"apiVersion":"apps/v1",)",
                     R"("kind":"StatefulSet","name":"web","uid":")",
                     cluster_.Find(kinds::kStatefulSet, Key("web"))->uid(), R"("}]}})"));
  Delete(kinds::kStatefulSet, Key("web"));
  EXPECT_THAT(Pods(), IsEmpty());
  const ObjectPtr claim = cluster_.Find(kinds::kPersistentVolumeClaim, Key("data-web-0"));
  ASSERT_NE(claim, nullptr);
  EXPECT_FALSE(claim->terminating());
}

TEST_F(StatefulSetTest, WithNoPartitionAnUpdateReplacesEachPodOnce) {
  CreateWorkload(kinds::kStatefulSet,
                 {.spec = "replicas: 3, updateStrategy: {type: RollingUpdate},"});
  PatchWorkload(kinds::kStatefulSet, ImagePatch("app:2"));
  EXPECT_THAT(Images(), ElementsAre("app:2", "app:2", "app:2"));
  int created = 0;
  cluster_.Observe([&](const ObjectPtr& before, const ObjectPtr& after) {
    if (!before && &after->kind() == &kinds::kPod) ++created;
  });
  PatchWorkload(kinds::kStatefulSet, ImagePatch("app:3"));
  EXPECT_EQ(created, 3);
}

TEST_F(StatefulSetTest, DoesNotSpinOnClaimsWhoseOwnerIsGone) {
  int created = 0;
  cluster_.Observe([&](const ObjectPtr& before, const ObjectPtr& after) {
    if (!before && &after->kind() == &kinds::kPersistentVolumeClaim) ++created;
  });
  const std::string claims =
      absl::StrReplaceAll(kClaimTemplate, {{"name: data",
                                            "name: data, ownerReferences: [{apiVersion: v1, kind: "
                                            "ConfigMap, name: gone, uid: gone}]"}});
  ASSERT_THAT(cluster_.Create(*MakeWorkload(kinds::kStatefulSet, {.spec = claims})).status, IsOk());
  cluster_.RunFor(absl::Seconds(10));
  EXPECT_EQ(created, 0);
  EXPECT_THAT(Pods(), SizeIs(1));
  EXPECT_EQ(CountEvents("FailedCreate"), 1);
}

TEST_F(StatefulSetTest, ReleasesAPodThatHasNoneOfItsNames) {
  CreateWorkload(kinds::kStatefulSet, {});
  v1::Pod stray = MakePod("stray", {{"app", "web"}});
  *stray.mutable_metadata()->mutable_owner_references() =
      Pod("web-0")->As<v1::Pod>().metadata().owner_references();
  Create(stray);
  EXPECT_THAT(Pod("stray")->owners(), IsEmpty());
}

TEST_F(StatefulSetTest, ClaimsFollowTheRetentionPolicy) {
  CreateWorkload(kinds::kStatefulSet, {.spec = absl::StrCat("replicas: 3,", kClaimTemplate)});
  ExpectOkAndSettle(cluster_.Scale(kinds::kStatefulSet, Key("web"), 2));
  EXPECT_THAT(cluster_.List(kinds::kPersistentVolumeClaim), SizeIs(3));
  PatchWorkload(
      kinds::kStatefulSet,
      R"({"spec":{"replicas":1,"persistentVolumeClaimRetentionPolicy":{"whenScaled":"Delete","whenDeleted":"Delete"}}})");
  EXPECT_EQ(cluster_.Find(kinds::kPersistentVolumeClaim, Key("data-web-1")), nullptr);
  Delete(kinds::kStatefulSet, Key("web"));
  EXPECT_EQ(cluster_.Find(kinds::kPersistentVolumeClaim, Key("data-web-0")), nullptr);
}

TEST_F(JobTest, CountsEachCompletionOnceThoughItsPodsAreDeletedAndItsControllerIsKilled) {
  int created = 0;
  cluster_.Observe([&](const ObjectPtr& before, const ObjectPtr& after) {
    if (!before && &after->kind() == &kinds::kPod) ++created;
  });
  CreateWorkload(kinds::kJob, {.spec = "completions: 12, parallelism: 3,",
                               .pod_annotations = "pinnace.dev/run-for: 300ms,",
                               .pod_spec = "restartPolicy: Never,"});
  for (int round = 0; round < 60; ++round) {
    cluster_.RunFor(absl::Milliseconds(round));
    cluster_.Kill(kControllerManagerName);
    for (const ObjectPtr& pod : Pods()) {
      if (HasEnded(*pod)) cluster_.Delete(kinds::kPod, pod->key());
    }
    cluster_.Start(kControllerManagerName);
  }
  cluster_.RunFor(absl::Seconds(5));
  EXPECT_TRUE(IsConditionTrue(StatusOf<v1::Job>().conditions(), kJobComplete));
  EXPECT_EQ(StatusOf<v1::Job>().succeeded(), 12);
  EXPECT_EQ(created, 12);
}

TEST_F(JobTest, BacksOffFailsAndIsDeletedAfterItsTimeToLive) {
  CreateWorkload(kinds::kJob, {.spec = "backoffLimit: 2, ttlSecondsAfterFinished: 60,",
                               .pod_annotations = "pinnace.dev/exit-code: '1',",
                               .pod_spec = "restartPolicy: Never,"});
  cluster_.RunFor(absl::Seconds(25));
  EXPECT_EQ(StatusOf<v1::Job>().failed(), 2);
  cluster_.RunFor(absl::Seconds(10));
  const v1::JobStatus status = StatusOf<v1::Job>();
  ASSERT_TRUE(IsConditionTrue(status.conditions(), kJobFailed));
  EXPECT_EQ(FindCondition(status.conditions(), kJobFailed)->reason(), "BackoffLimitExceeded");
  cluster_.RunFor(absl::Minutes(1));
  EXPECT_THAT(cluster_.List(kinds::kJob), IsEmpty());
  EXPECT_THAT(Pods(), IsEmpty());
}

TEST_F(JobTest, ItsDeadlineStartsAgainWhenItIsResumed) {
  CreateWorkload(kinds::kJob, {.spec = "activeDeadlineSeconds: 30,",
                               .pod_annotations = "pinnace.dev/run-for: 1h,",
                               .pod_spec = "restartPolicy: Never,"});
  PatchWorkload(kinds::kJob, R"({"spec":{"suspend":true}})");
  cluster_.RunFor(absl::Minutes(1));
  EXPECT_THAT(Pods(), IsEmpty());
  PatchWorkload(kinds::kJob, R"({"spec":{"suspend":false}})");
  cluster_.RunFor(absl::Seconds(25));
  EXPECT_EQ(StatusOf<v1::Job>().active(), 1);
  cluster_.RunFor(absl::Seconds(10));
  EXPECT_TRUE(IsConditionTrue(StatusOf<v1::Job>().conditions(), kJobFailed));
}

}  // namespace
}  // namespace pinnace::test
