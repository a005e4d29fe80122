#include "tools/plan/absent_owners.h"

#include <string>

#include <gtest/gtest.h>

#include "libs/object/int_or_percent.h"
#include "pinnace/v1/disruption_budget.pb.h"
#include "tests/support/builders.h"

namespace pinnace::plan {
namespace {

TEST(AbsentOwnersTest, ABudgetIsMeasuredAgainstTheScaleThatItsStatusShows) {
  const std::string one_down = "spec { max_unavailable { int_val: 1 } } ";
  const v1::Pod pod = test::MakePod(
      "web-0", {{"app", "web"}},
      "metadata { owner_references { api_version: 'example.com/v1' kind: 'Fleet' name: 'web' "
      "uid: 'u' controller: true } }");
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
  for (const auto& row : cases) {
    SCOPED_TRACE(row.name);
    auto budget = test::FromText<v1::PodDisruptionBudget>(
        "metadata { namespace: 'default' name: 'guard' } spec { selector {} }");
    test::MergeText(row.budget, budget);
    inspect::Dump dump;
    dump.tables[&kinds::kPod].Put(Object::From(pod));
    dump.tables[&kinds::kPodDisruptionBudget].Put(Object::From(budget));
    const auto measured = AbsentOwners(dump)
                              .WithAbsoluteMinAvailable(Object::From(budget))
                              ->As<v1::PodDisruptionBudget>()
                              .spec();
    EXPECT_EQ(measured.has_min_available() ? ToString(measured.min_available()) : "",
              row.want_min_available);
  }
}

}  // namespace
}  // namespace pinnace::plan
