#include "services/controller-manager/budgets/budget_plan.h"

#include <map>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>
#include <gtest/gtest.h>

#include "pinnace/v1/deployment.pb.h"
#include "services/controller-manager/budgets/stale_disruptions.h"
#include "tests/support/builders.h"

namespace pinnace::controller_manager::budget_test {
namespace {

constexpr absl::Time kNow = absl::FromUnixSeconds(1000);

// Returns a controller reference in text format. The uid of every object here is its name.
std::string ControlledBy(absl::string_view kind, absl::string_view name,
                         absl::string_view api_version = "apps/v1") {
  return absl::Substitute(R"(metadata { owner_references {
      api_version: "$0" kind: "$1" name: "$2" uid: "$2" controller: true } } )",
                          api_version, kind, name);
}

constexpr char kReady[] = "status { conditions { type: 'Ready' status: 'True' } } ";

// Returns a Deployment of 4 replicas with the ReplicaSets "old" and "new", the ReplicaSet "lone",
// which has no Deployment, and the ReplicaSet "left", whose Deployment is gone.
std::map<const Kind*, ObjectTable> Workloads() {
  std::map<const Kind*, ObjectTable> tables;
  const auto add_set = [&](const std::string& name, int replicas, const std::string& owner) {
    v1::ReplicaSet set = test::MakeReplicaSet(name, replicas, owner);
    set.mutable_metadata()->set_uid(name);
    tables[&kinds::kReplicaSet].Put(Object::From(set));
  };
  add_set("old", 3, ControlledBy("Deployment", "web"));
  add_set("new", 2, ControlledBy("Deployment", "web"));
  add_set("lone", 3, "");
  add_set("left", 2, ControlledBy("Deployment", "gone"));
  tables[&kinds::kDeployment].Put(Object::From(test::FromText<v1::Deployment>(
      "metadata { namespace: 'default' name: 'web' uid: 'web' } spec { replicas: 4 }")));
  return tables;
}

std::string Describe(const BudgetPlan& plan) {
  const v1::PodDisruptionBudgetStatus& status = plan.status;
  std::string text =
      absl::Substitute("$0 of $1 healthy, ", status.current_healthy(), status.expected_pods());
  absl::SubstituteAndAppend(&text, "$0 desired, $1 allowed, ", status.desired_healthy(),
                            status.disruptions_allowed());
  absl::StrAppend(&text, "generation ", status.observed_generation(), ", ",
                  status.conditions(0).reason());
  for (const BudgetPlan::Event& event : plan.events) {
    absl::StrAppend(&text, "; event ", event.reason);
  }
  if (plan.again_after) {
    absl::StrAppend(&text, "; again in ", absl::FormatDuration(*plan.again_after));
  }
  return text;
}

TEST(BudgetPlanTest, MeasuresThePodsThatItSelects) {
  const std::string min_one = "spec { min_available { int_val: 1 } } ";
  const std::string max_one = "spec { max_unavailable { int_val: 1 } } ";
  const std::string lone = ControlledBy("ReplicaSet", "lone") + kReady;
  const auto disrupted_at = [](int second) {
    return absl::StrCat("status { disrupted_pods { key: 'pod-0' value { seconds: ", second, "}}}");
  };
  const struct {
    std::string name, budget;
    std::vector<std::string> pods;
    std::string want;
  } cases[] = {
      {"a number, against the pods",
       min_one,
       {kReady, kReady, ""},
       "2 of 3 healthy, 1 desired, 1 allowed, generation 2, SufficientPods"},
      {"a terminating pod is not healthy",
       min_one,
       {kReady, absl::StrCat(kReady, "metadata { deletion_timestamp { seconds: 1 } }")},
       "1 of 2 healthy, 1 desired, 0 allowed, generation 2, InsufficientPods"},
      {"no pods",
       min_one,
       {},
       "0 of 0 healthy, 1 desired, 0 allowed, generation 2, InsufficientPods; event NoPods"},
      {"neither field",
       "",
       {kReady},
       "1 of 0 healthy, 0 desired, 0 allowed, generation 2, InsufficientPods"},
      {"a missing replica is unavailable",
       max_one,
       {lone, lone},
       "2 of 3 healthy, 2 desired, 0 allowed, generation 2, InsufficientPods"},
      {"a percentage rounds up",
       "spec { min_available { type: 1 str_val: '50%' } }",
       {lone, lone, lone},
       "3 of 3 healthy, 2 desired, 1 allowed, generation 2, SufficientPods"},
      {"a Deployment counts once",
       max_one,
       {ControlledBy("ReplicaSet", "old") + kReady, ControlledBy("ReplicaSet", "new") + kReady},
       "2 of 4 healthy, 3 desired, 0 allowed, generation 2, InsufficientPods"},
      {"a set whose Deployment is gone",
       max_one,
       {ControlledBy("ReplicaSet", "left")},
       "0 of 2 healthy, 1 desired, 0 allowed, generation 2, InsufficientPods"},
      {"a reference to an old version",
       max_one,
       {ControlledBy("ReplicaSet", "lone", "extensions/v1beta1")},
       "0 of 3 healthy, 2 desired, 0 allowed, generation 2, InsufficientPods"},
      {"a pod with no controller",
       max_one,
       {lone, lone, kReady},
       "3 of 3 healthy, 2 desired, 1 allowed, generation 2, SufficientPods; event UnmanagedPods"},
      {"a controller with no replicas",
       max_one + "status { observed_generation: 1 current_healthy: 3 disruptions_allowed: 1 }",
       {ControlledBy("Job", "work", "batch/v1")},
       "3 of 0 healthy, 0 desired, 0 allowed, generation 1, SyncFailed; "
       "event CalculateExpectedPodCountFailed"},
      {"a pod that is about to go",
       min_one + disrupted_at(940),
       {kReady, kReady},
       "1 of 2 healthy, 1 desired, 0 allowed, generation 2, InsufficientPods; again in 1m"},
      {"a pod that never went",
       min_one + disrupted_at(880),
       {kReady, kReady},
       "2 of 2 healthy, 1 desired, 1 allowed, generation 2, SufficientPods; event NotDeleted"},
  };
  std::map<const Kind*, ObjectTable> workloads = Workloads();
  const KnownKinds known_kinds;
  const CacheView cache(known_kinds,
                        [&](const Kind& kind) -> const ObjectTable& { return workloads[&kind]; });
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    auto budget = test::FromText<v1::PodDisruptionBudget>(c.budget);
    budget.mutable_metadata()->set_generation(2);
    ObjectTable pods;
    for (const std::string& pod : c.pods) {
      pods.Put(Object::From(test::MakePod(absl::StrCat("pod-", pods.size()), {}, pod)));
    }
    EXPECT_EQ(Describe(PlanBudget(*Object::From(budget), pods, cache, kNow)), c.want);
  }
}

TEST(StaleDisruptionTest, IsWithdrawnFromAPodThatWasNotDeleted) {
  const auto target = [](absl::string_view reason, int second) {
    return absl::Substitute(R"(status { conditions { type: "DisruptionTarget" status: "True"
        reason: "$0" last_transition_time { seconds: $1 } } } )",
                            reason, second);
  };
  const std::string stale = target("PreemptionByScheduler", 880);
  const struct {
    std::string name, pod, want;
  } cases[] = {
      {"no condition", kReady, ""},
      {"fresh", target("PreemptionByScheduler", 890), "again in 10s"},
      {"stale", stale, "withdraw"},
      {"deleted", stale + "metadata { deletion_timestamp { seconds: 1 } }", ""},
      {"ended", stale + "status { phase: 'Failed' }", ""},
      {"stopped by its node", target("TerminationByKubelet", 880), ""},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const Step step = PlanStaleDisruption(*Object::From(test::MakePod("a", {}, c.pod)), kNow);
    std::string got = step.writes.empty() ? "" : "withdraw";
    if (step.again_after) got += "again in " + absl::FormatDuration(*step.again_after);
    EXPECT_EQ(got, c.want);
  }
}

}  // namespace
}  // namespace pinnace::controller_manager::budget_test
