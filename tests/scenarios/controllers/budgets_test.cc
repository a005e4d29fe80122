#include <string>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>

#include "libs/object/conditions.h"
#include "libs/object/errors.h"
#include "pinnace/v1/disruption_budget.pb.h"
#include "pinnace/v1/namespace.pb.h"
#include "tests/scenarios/controllers/workload_fixture.h"

namespace pinnace::test {
namespace {

class BudgetScenario : public WorkloadScenario {
 protected:
  // Creates a budget that lets one of the pods with the label app=web be unavailable.
  void CreateBudget(const std::string& name) {
    Create(FromText<v1::PodDisruptionBudget>(absl::StrCat("metadata { name: '", name, R"(' }
        spec { selector { match_labels { key: "app" value: "web" } }
               max_unavailable { int_val: 1 } })")));
  }
};

TEST_F(BudgetScenario, SaysWhatItCannotMeasure) {
  CreateBudget("first");
  EXPECT_EQ(CountEvents("NoPods"), 1);
  Create(MakePod("bare", {{"app", "web"}}));
  EXPECT_EQ(CountEvents("UnmanagedPods"), 1);
  CreateBudget("second");
  Patch(kinds::kPod, Key("bare"), R"({"metadata":{"labels":{"tier":"front"}}})");
  EXPECT_EQ(CountEvents("MultiplePodDisruptionBudgets"), 1);
}

TEST_F(BudgetScenario, ARefusedEvictionSaysThatTheBudgetCannotBeMeasured) {
  CreateWorkload(kinds::kJob, {.pod_annotations = "pinnace.dev/run-for: 1h,",
                               .pod_spec = "restartPolicy: Never,"});
  CreateBudget("web");
  EXPECT_EQ(CountEvents("CalculateExpectedPodCountFailed"), 1);
  const ErrorDetails refusal = DetailsOf(Evict(*Pods().at(0)));
  EXPECT_EQ(refusal.http_code, 429);
  EXPECT_THAT(refusal.causes.at(0).message, testing::HasSubstr("has no replicas"));
}

TEST_F(BudgetScenario, NoPodIsEvictedFromANamespaceThatIsBeingDeleted) {
  Create(FromText<v1::Namespace>(R"(metadata { name: "shop" })"));
  Create(MakePod("slow", {}, R"(metadata { namespace: "shop" finalizers: "example.com/hold" })"));
  Delete(kinds::kNamespace, {"", "shop"});
  EXPECT_EQ(DetailsOf(Evict(*Pods().at(0))).causes.at(0).reason, "NamespaceTerminating");
}

TEST_F(BudgetScenario, ADisruptionThatNeverCameIsWithdrawn) {
  Create(MakePod("bare"));
  const auto is_target = [&] {
    return IsConditionTrue(Pod("bare")->As<v1::Pod>().status().conditions(), "DisruptionTarget");
  };
  v1::PodStatus status = Pod("bare")->As<v1::Pod>().status();
  SetCondition(*status.mutable_conditions(), {"DisruptionTarget", kTrue, "PreemptionByScheduler"},
               Pod("bare")->created());
  ExpectOkAndSettle(cluster_.Commit(Write::ToSetStatus(*Pod("bare"), status)));
  cluster_.RunFor(absl::Seconds(110));
  EXPECT_TRUE(is_target());
  cluster_.RunFor(absl::Seconds(11));
  EXPECT_FALSE(is_target());
}

}  // namespace
}  // namespace pinnace::test
