#include "libs/explain/goal.h"

#include <string>

#include <gmock/gmock.h>

#include "libs/explain/goal_tracker.h"
#include "pinnace/v1/custom_object.pb.h"
#include "tests/support/builders.h"
#include "tests/support/status_matchers.h"

namespace pinnace {
namespace {

using absl::StatusCode;
using test::FailsWith;
using test::IsOk;
using test::ObjectFromText;

Goal GoalOf(const std::string& text) {
  if (text == "rollout") return {.type = Goal::Type::kRollout};
  if (text == "deletion") return {.type = Goal::Type::kDeletion};
  return Goal::Condition(text).value();
}

std::string Spelled(Progress progress) {
  if (progress == Progress::kReached) return "reached";
  return progress == Progress::kPending ? "pending" : "unreachable";
}

ObjectPtr PodWithReady(const std::string& name, const std::string& status) {
  return ObjectFromText(kinds::kPod, "metadata { name: '" + name + "' }" +
                                         "status { conditions { type: 'Ready' status: '" + status +
                                         "' } }");
}

TEST(GoalTest, JudgesAnObject) {
  const struct {
    std::string name;
    std::string goal;
    const Kind& kind;
    std::string object;
    std::string want;
  } cases[] = {
      {"a true condition", "Ready", kinds::kNode,
       "status { conditions { type: 'Ready' status: 'True' } }", "reached"},
      {"case does not matter", "ready=unknown", kinds::kNode,
       "status { conditions { type: 'Ready' status: 'Unknown' } }", "reached"},
      {"a missing condition is not a false one", "Ready=False", kinds::kPod, "", "pending"},
      {"the status is of an older generation", "Available", kinds::kDeployment,
       "metadata { generation: 2 } "
       "status { observed_generation: 1 conditions { type: 'Available' status: 'True' } }",
       "pending"},
      {"the condition's own generation counts first", "DisruptionAllowed",
       kinds::kPodDisruptionBudget,
       "metadata { generation: 2 } status { observed_generation: 2 "
       "conditions { type: 'DisruptionAllowed' status: 'True' observed_generation: 1 } }",
       "pending"},
      {"a Deployment has its pods", "rollout", kinds::kDeployment,
       "spec { replicas: 2 } status { replicas: 2 updated_replicas: 2 available_replicas: 2 }",
       "reached"},
      {"an old pod remains", "rollout", kinds::kDeployment,
       "spec { replicas: 2 } status { replicas: 3 updated_replicas: 2 available_replicas: 2 }",
       "pending"},
      {"its controller has not seen it", "rollout", kinds::kDaemonSet, "metadata { generation: 1 }",
       "pending"},
      {"the progress deadline has passed", "rollout", kinds::kDeployment,
       "metadata { generation: 1 } spec { replicas: 1 } status { observed_generation: 1 "
       "conditions { type: 'Progressing' status: 'False' reason: 'ProgressDeadlineExceeded' } }",
       "unreachable"},
      {"an earlier rollout passed its deadline", "rollout", kinds::kDeployment,
       "metadata { generation: 2 } spec { replicas: 1 } status { observed_generation: 1 "
       "conditions { type: 'Progressing' status: 'False' reason: 'ProgressDeadlineExceeded' } }",
       "pending"},
      {"a StatefulSet has reached its partition", "rollout", kinds::kStatefulSet,
       "spec { replicas: 3 update_strategy { rolling_update { partition: 2 } } } "
       "status { replicas: 3 updated_replicas: 1 available_replicas: 3 }",
       "reached"},
      {"a StatefulSet has not", "rollout", kinds::kStatefulSet,
       "spec { replicas: 3 update_strategy { rolling_update { partition: 1 } } } "
       "status { replicas: 3 updated_replicas: 1 available_replicas: 3 }",
       "pending"},
      {"a Job is complete", "rollout", kinds::kJob,
       "status { conditions { type: 'Complete' status: 'True' } }", "reached"},
      {"a failed Job will not complete", "Complete", kinds::kJob,
       "status { conditions { type: 'Failed' status: 'True' } }", "unreachable"},
      {"a pod that has ended will not be Ready", "Ready", kinds::kPod,
       "status { phase: 'Succeeded' }", "unreachable"},
      {"but its controller may make a namesake", "Ready", kinds::kPod,
       "metadata { owner_references { uid: 'u' controller: true } } status { phase: 'Failed' }",
       "pending"},
      {"a failed Job may yet be deleted", "deletion", kinds::kJob,
       "status { conditions { type: 'Failed' status: 'True' } }", "pending"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(Spelled(ProgressOf(GoalOf(c.goal), *ObjectFromText(c.kind, c.object))), c.want);
  }
}

TEST(GoalTest, JudgesTheConditionsOfACustomObject) {
  const struct {
    std::string name;
    std::string status;
    std::string want;
  } cases[] = {
      {"no status", "", "pending"},
      {"a true condition", R"({"conditions":[{"type":"Ready","status":"True"}]})", "reached"},
      {"a false condition", R"({"conditions":[{"type":"Ready","status":"False"}]})", "pending"},
      {"the status is of an older generation",
       R"({"observedGeneration":1,"conditions":[{"type":"Ready","status":"True"}]})", "pending"},
      {"the condition's own generation counts first",
       R"({"observedGeneration":1,
           "conditions":[{"type":"Ready","status":"True","observedGeneration":2}]})",
       "reached"},
      {"a generation that is not a number is absent",
       R"({"observedGeneration":"1","conditions":[{"type":"Ready","status":"True"}]})", "reached"},
      {"other entries are passed over", R"({"conditions":[7,{},{"type":"Ready","status":"True"}]})",
       "reached"},
      {"the conditions are not a list", R"({"conditions":{"Ready":"True"}})", "pending"},
      {"the status is not an object", R"("Ready")", "pending"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    auto widget = test::FromText<v1::CustomObject>(
        "metadata { name: 'a' namespace: 'default' generation: 2 } "
        "api_version: 'example.com/v1' kind: 'Widget' plural: 'widgets'");
    widget.set_status(c.status);
    const ObjectPtr object = Object::From(widget);
    EXPECT_THAT(CheckGoalSuitsKind(GoalOf("Ready"), object->kind()), IsOk());
    EXPECT_EQ(Spelled(ProgressOf(GoalOf("Ready"), *object)), c.want);
  }
}

TEST(GoalTest, SaysWhatAnObjectLacks) {
  const struct {
    std::string goal;
    std::string metadata;
    std::string status;
    std::string want;
  } cases[] = {
      {"Ready", "", "", "has no conditions"},
      {"Redy", "", "conditions { type: 'Ready' } conditions { type: 'Initialized' }",
       "has no condition Redy, only Ready, Initialized"},
      {"Ready", "", "conditions { type: 'Ready' status: 'False' reason: 'Why' message: 'this' }",
       "has Ready=False (Why: this)"},
      {"Ready", "generation: 2",
       "conditions { type: 'Ready' status: 'True' observed_generation: 1 }",
       "has Ready=True, but from before its latest change"},
      {"deletion", "", "", "is not being deleted"},
      {"deletion", "deletion_timestamp { seconds: 1 } finalizers: 'a/b'", "",
       "is being deleted, and waits for finalizers: a/b"},
  };
  for (const auto& c : cases) {
    const ObjectPtr pod = ObjectFromText(
        kinds::kPod, "metadata { name: 'a' " + c.metadata + " } status { " + c.status + " }");
    EXPECT_EQ(DescribeShortfall(GoalOf(c.goal), *pod), "Pod a " + c.want + ".\n");
  }
}

TEST(GoalTest, RefusesWhatNoObjectCouldReach) {
  for (const char* text : {"", "=True", "Ready="}) {
    EXPECT_THAT(Goal::Condition(text), FailsWith(StatusCode::kInvalidArgument, "such as Ready"));
  }
  EXPECT_THAT(CheckGoalSuitsKind(GoalOf("Ready"), kinds::kConfigMap),
              FailsWith(StatusCode::kInvalidArgument, "configmaps have no conditions"));
  EXPECT_THAT(CheckGoalSuitsKind(GoalOf("rollout"), kinds::kPod),
              FailsWith(StatusCode::kInvalidArgument, "pods are not workloads"));
  EXPECT_THAT(CheckGoalSuitsKind(GoalOf("deletion"), kinds::kConfigMap), IsOk());
}

TEST(GoalTrackerTest, AConditionNeedsAnObjectAndEveryObject) {
  GoalTracker tracker(GoalOf("Ready"));
  EXPECT_EQ(tracker.progress(), Progress::kPending);
  tracker.Put(PodWithReady("a", "True"));
  EXPECT_EQ(tracker.progress(), Progress::kReached);

  const ObjectPtr laggard = PodWithReady("b", "False");
  tracker.Put(laggard);
  EXPECT_EQ(tracker.progress(), Progress::kPending);
  EXPECT_THAT(tracker.Laggards(), testing::ElementsAre(laggard));
  tracker.Remove(*laggard);
  EXPECT_EQ(tracker.progress(), Progress::kReached);

  tracker.Put(PodWithReady("a", "False"));
  EXPECT_EQ(tracker.progress(), Progress::kPending);
}

TEST(GoalTrackerTest, ADeletionIsReachedWhenNoObjectIsLeft) {
  GoalTracker tracker(GoalOf("deletion"));
  const ObjectPtr pod = PodWithReady("a", "True");
  tracker.Put(pod);
  EXPECT_EQ(tracker.progress(), Progress::kPending);
  tracker.Remove(*pod);
  EXPECT_EQ(tracker.progress(), Progress::kReached);
  EXPECT_EQ(tracker.removed(), 1U);
}

TEST(GoalTrackerTest, OneFailedJobDecidesAndIsTheOnlyLaggard) {
  GoalTracker tracker(GoalOf("rollout"));
  const ObjectPtr failed = ObjectFromText(
      kinds::kJob,
      "metadata { name: 'b' } status { conditions { type: 'Failed' status: 'True' } }");
  tracker.Put(ObjectFromText(kinds::kJob, "metadata { name: 'a' }"));
  tracker.Put(failed);
  EXPECT_EQ(tracker.progress(), Progress::kUnreachable);
  EXPECT_THAT(tracker.Laggards(), testing::ElementsAre(failed));
}

}  // namespace
}  // namespace pinnace
