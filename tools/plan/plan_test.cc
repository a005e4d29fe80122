#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "libs/object/int_or_percent.h"
#include "pinnace/v1/disruption_budget.pb.h"
#include "pinnace/v1/job.pb.h"
#include "tests/support/builders.h"
#include "tools/plan/absent_owners.h"
#include "tools/plan/harm.h"
#include "tools/plan/pod_problems.h"

namespace pinnace::plan {
namespace {

ObjectPtr PodOfFleet(const std::string& name, const std::string& more) {
  return Object::From(test::MakePod(
      name, {{"app", "web"}},
      "metadata { owner_references { api_version: 'example.com/v1' kind: 'Fleet' name: 'web' "
      "uid: 'u' controller: true } } " +
          more));
}

TEST(BrokenTemplatesTest, ATemplateAilsOnlyIfAllItsPodsDo) {
  const std::string on_a = "spec { node_name: 'a' } ";
  const std::string ready =
      on_a + "status { phase: 'Running' conditions { type: 'Ready' status: 'True' } }";
  const std::string unready = on_a + "status { phase: 'Running' }";
  const std::string pending = on_a + "status { phase: 'Pending' }";
  const struct {
    std::string name;
    std::vector<std::string> pods;
    PodProblem want;
  } cases[] = {
      {"no pod", {}, PodProblem::kNone},
      {"one is ready", {unready, ready, unready}, PodProblem::kNone},
      {"all are unready", {unready, unready}, PodProblem::kUnready},
      {"none has started", {pending, pending}, PodProblem::kPending},
      {"one has started", {pending, unready}, PodProblem::kUnready},
      {"with no node", {"status { phase: 'Pending' }"}, PodProblem::kNone},
      {"on a node that is gone",
       {"spec { node_name: 'b' } status { phase: 'Running' }"},
       PodProblem::kNone},
      {"of another image", {unready + "spec { containers { image: 'old' } }"}, PodProblem::kNone},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    inspect::Dump dump;
    dump.tables[&kinds::kNode].Put(Object::From(test::MakeNode("a")));
    ObjectTable& pods = dump.tables[&kinds::kPod];
    for (const std::string& pod : c.pods) pods.Put(PodOfFleet(absl::StrCat(pods.size()), pod));
    EXPECT_EQ(BrokenTemplates(dump).Of(*PodOfFleet("new", "")), c.want);
  }
}

TEST(AbsentOwnersTest, ABudgetIsMeasuredAgainstTheScaleThatItsStatusShows) {
  const std::string one_down = "spec { max_unavailable { int_val: 1 } } ";
  const struct {
    std::string name;
    std::string budget;
    std::string want_min_available;
  } cases[] = {
      {"a scale", one_down + "status { expected_pods: 5 }", "4"},
      {"no status", one_down, ""},
      {"an old status", one_down + "metadata { generation: 2 } status { expected_pods: 5 }", ""},
      {"no scale",
       one_down + "status { expected_pods: 5 conditions { type: 'DisruptionAllowed' reason: "
                  "'SyncFailed' } }",
       ""},
      {"a number", "spec { min_available { int_val: 2 } } status { expected_pods: 5 }", "2"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    auto budget = test::FromText<v1::PodDisruptionBudget>(
        "metadata { namespace: 'default' name: 'guard' } spec { selector {} }");
    test::MergeText(c.budget, budget);
    inspect::Dump dump;
    dump.tables[&kinds::kPod].Put(PodOfFleet("web-0", ""));
    dump.tables[&kinds::kPodDisruptionBudget].Put(Object::From(budget));
    const auto measured = AbsentOwners(dump)
                              .WithAbsoluteMinAvailable(Object::From(budget))
                              ->As<v1::PodDisruptionBudget>()
                              .spec();
    EXPECT_EQ(measured.has_min_available() ? ToString(measured.min_available()) : "",
              c.want_min_available);
  }
}

TEST(WhyHarmedTest, ByItsReadyPods) {
  const inspect::WorkloadName web{.name = "web", .kind = "deployment"};
  const inspect::WorkloadName job{.name = "report", .kind = "job"};
  const struct {
    std::string name;
    Harm counts;
    std::string want;
  } cases[] = {
      {"recovers", {web, 3, 2, 3, 3}, ""},
      {"short", {web, 3, 2, 2, 3}, "is left with 2 of 3 ready: no room"},
      {"was short already", {web, 2, 1, 2, 3}, ""},
      {"scaled down", {web, 3, 3, 1, 1}, ""},
      {"loses all at once", {web, 1, 0, 1, 1}, "has no pod ready until they are replaced"},
      {"a Job pauses", {job, 1, 0, 1, 1}, ""},
      {"a Job does not go on", {job, 1, 0, 0, 1}, "is left with 0 of 1 ready: no room"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(WhyHarmed(c.counts, "no room"), c.want);
  }
}

TEST(WhyJobFailsTest, OnlyWhenItIsNews) {
  const std::string doomed =
      "conditions { type: 'FailureTarget' status: 'True' reason: 'R' message: 'M' } ";
  const struct {
    std::string before;
    std::string after;
    std::string want;
  } cases[] = {
      {"", "failed: 1", ""},
      {"", doomed, "fails: R: M"},
      {doomed, doomed + "conditions { type: 'Failed' status: 'True' }", ""},
      {"", "failed_indexes: '2'", "gives up the indexes 2, and so fails when the others end"},
      {"failed_indexes: '2'", "failed_indexes: '2' failed: 1", ""},
  };
  const auto job = [](const std::string& status) {
    return Object::From(test::FromText<v1::Job>("status { " + status + " }"));
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.after);
    EXPECT_EQ(WhyJobFails(*job(c.before), *job(c.after)).value_or(""), c.want);
  }
}

}  // namespace
}  // namespace pinnace::plan
