#include "libs/views/jobs.h"

#include <string>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>

#include "libs/object/conditions.h"
#include "pinnace/v1/namespace.pb.h"
#include "tests/scenarios/controllers/workload_fixture.h"

namespace pinnace::test {
namespace {

class JobScenario : public WorkloadScenario {
 protected:
  static constexpr char kNever[] = "restartPolicy: Never,";
  static constexpr char kTracking[] = "batch.kubernetes.io/job-tracking";
  static constexpr char kOwnSelector[] =
      "manualSelector: true, selector: {matchLabels: {app: web}},";

  static WorkloadParts RunningForAMinute(const std::string& spec) {
    return {.spec = spec, .pod_annotations = "pinnace.dev/run-for: 1m,", .pod_spec = kNever};
  }
  bool HasCondition(const char* condition) const {
    return IsConditionTrue(StatusOf<v1::Job>().conditions(), condition);
  }
};

TEST_F(JobScenario, ItsNamespaceCanBeDeletedWhileItIsActive) {
  for (const char* policy : {"Failed", "TerminatingOrFailed"}) {
    SCOPED_TRACE(policy);
    Create(FromText<v1::Namespace>(R"(metadata { name: "shop" })"));
    const std::string spec = absl::StrCat(
        "completionMode: Indexed, completions: 4, parallelism: 2, backoffLimitPerIndex: 3,",
        "podReplacementPolicy: ", policy, ",");
    for (const WorkloadParts& parts :
         {RunningForAMinute(spec), RunningForAMinute("parallelism: 2,")}) {
      const auto job = MakeWorkload(kinds::kJob, parts);
      MergeText(R"(metadata { namespace: "shop" name: "" generate_name: "work-" })", *job);
      Create(*job);
    }
    ASSERT_EQ(Pods().size(), 4);
    Delete(kinds::kNamespace, {"", "shop"});
    cluster_.RunFor(absl::Seconds(1));
    EXPECT_EQ(cluster_.Find(kinds::kNamespace, {"", "shop"}), nullptr);
  }
}

TEST_F(JobScenario, BacksOffAfterPodsThatWereEvictedAndHaveGone) {
  CreateWorkload(kinds::kJob, RunningForAMinute(""));
  for (const int back_off : {10, 20}) {
    ASSERT_THAT(Evict(*Pods().at(0)), IsOk());
    cluster_.RunFor(absl::Seconds(back_off - 2));
    EXPECT_EQ(Pods().size(), 0);
    cluster_.RunFor(absl::Seconds(3));
    ASSERT_EQ(Pods().size(), 1);
  }
}

TEST_F(JobScenario, CountsAPodThatItAdopts) {
  CreateWorkload(kinds::kJob, RunningForAMinute(kOwnSelector));
  Delete(kinds::kJob, Key("web"), Propagation::kOrphan);
  EXPECT_FALSE(Pods().at(0)->HasFinalizer(kTracking));
  CreateWorkload(kinds::kJob, RunningForAMinute(kOwnSelector));
  cluster_.RunFor(absl::Seconds(61));
  EXPECT_TRUE(HasCondition(kJobComplete));
  EXPECT_EQ(Pods().size(), 1);
}

TEST_F(JobScenario, ReleasesAPodAndItsFinalizerInOneWrite) {
  CreateWorkload(kinds::kJob, RunningForAMinute(""));
  const ObjectKey released = Pods().at(0)->key();
  cluster_.Observe([](const ObjectPtr&, const ObjectPtr& after) {
    if (!after || &after->kind() != &kinds::kPod) return;
    EXPECT_EQ(after->HasFinalizer(kTracking), after->controller() != nullptr);
  });
  Patch(kinds::kPod, released, R"({"metadata":{"labels":null}})");
  EXPECT_EQ(Pod(released.name)->controller(), nullptr);
  EXPECT_EQ(Pods().size(), 2);
}

TEST_F(JobScenario, NeitherAdoptsNorReleasesOnceItHasFinished) {
  CreateWorkload(kinds::kJob, {.spec = "completions: 2,", .pod_spec = kNever});
  ASSERT_TRUE(HasCondition(kJobComplete));
  const ObjectKey freed = Pods().at(0)->key();
  const ObjectKey relabelled = Pods().at(1)->key();
  Patch(kinds::kPod, freed, R"({"metadata":{"ownerReferences":null}})");
  Patch(kinds::kPod, relabelled, R"({"metadata":{"labels":null}})");
  EXPECT_EQ(Pod(freed.name)->controller(), nullptr);
  EXPECT_NE(Pod(relabelled.name)->controller(), nullptr);
}

TEST_F(JobScenario, LeavesPodsAloneIfItIsManagedElsewhere) {
  Create(MakePod("bare", {{"app", "web"}}));
  CreateWorkload(kinds::kJob,
                 RunningForAMinute(absl::StrCat(kOwnSelector, "managedBy: example.com/queue,")));
  ASSERT_EQ(Pods().size(), 1);
  EXPECT_EQ(Pod("bare")->controller(), nullptr);
}

TEST_F(JobScenario, TheFinalizerStaysOnlyOnAPodThatAnotherControllerHas) {
  Create(MakePod("bare", {}, absl::StrCat("metadata { finalizers: '", kTracking, "' }")));
  Create(MakePod("queued", {}, absl::StrCat("metadata { finalizers: '", kTracking, R"('
      owner_references { api_version: "example.com/v1" kind: "Queue" name: "q" uid: "1"
                         controller: true } })")));
  EXPECT_FALSE(Pod("bare")->HasFinalizer(kTracking));
  EXPECT_TRUE(Pod("queued")->HasFinalizer(kTracking));
}

TEST_F(JobScenario, OutlastsATimeToLiveOfZeroLongEnoughToBeWatched) {
  CreateWorkload(kinds::kJob, {.spec = "ttlSecondsAfterFinished: 0,", .pod_spec = kNever});
  cluster_.RunFor(absl::Milliseconds(500));
  ASSERT_NE(cluster_.Find(kinds::kJob, Key("web")), nullptr);
  EXPECT_TRUE(HasCondition(kJobComplete));
  cluster_.RunFor(absl::Seconds(2));
  EXPECT_EQ(cluster_.Find(kinds::kJob, Key("web")), nullptr);
}

TEST_F(JobScenario, ThePodsThatItsDeadlineStopsFailButTheirIndexesDoNot) {
  CreateWorkload(kinds::kJob,
                 RunningForAMinute("completionMode: Indexed, completions: 2, parallelism: 2,"
                                   "backoffLimitPerIndex: 0, activeDeadlineSeconds: 5,"));
  cluster_.RunFor(absl::Seconds(6));
  EXPECT_TRUE(HasCondition(kJobFailed));
  EXPECT_EQ(StatusOf<v1::Job>().failed(), 2);
  EXPECT_EQ(StatusOf<v1::Job>().failed_indexes(), "");
  EXPECT_THAT(Pods(), testing::IsEmpty());
}

}  // namespace
}  // namespace pinnace::test
