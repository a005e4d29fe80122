// Disruption budgets over the pods of a custom controller.

#include <string>

#include <absl/strings/str_cat.h>

#include "pinnace/v1/disruption_budget.pb.h"
#include "tests/scenarios/controllers/custom_fixture.h"

namespace pinnace::test {
namespace {

// A budget lets one pod be unavailable of the three that a Widget has and wants.
class CustomBudgetTest : public CustomScenario {
 protected:
  void SetUp() override {
    Define(widgets_, {{"v1", true, ".spec.size"}});
    widget_ = Add(MakeCustom(widgets_, "db", R"(content: '{"spec":{"pool":{"n":5},"size":3}}')"));
    for (const char* name : {"a", "b", "c"}) {
      Add(MakePod(name, {{"app", "db"}}, ControlledBy(widget_)));
    }
    budget_ = Add(FromText<v1::PodDisruptionBudget>(R"(metadata { name: "db" }
        spec { selector { match_labels { key: "app" value: "db" } }
               max_unavailable { int_val: 1 } })"));
  }

  std::string Status() const {
    const auto status = Current(budget_)->As<v1::PodDisruptionBudget>().status();
    if (status.conditions(0).reason() == "SyncFailed") return status.conditions(0).message();
    return absl::StrCat(status.expected_pods(), " expected, ", status.disruptions_allowed(),
                        " allowed");
  }
  bool Evict(const std::string& pod) {
    const WriteResult result =
        cluster_.Commit({.kind = &kinds::kPod, .key = Key(pod), .action = Write::Evict()});
    cluster_.Settle();
    return result.status.ok();
  }

  ObjectPtr widget_;
  ObjectPtr budget_;
};

TEST_F(CustomBudgetTest, FollowsTheScale) {
  EXPECT_EQ(Status(), "3 expected, 1 allowed");
  EXPECT_TRUE(Evict("a"));
  EXPECT_FALSE(Evict("b"));
  ExpectOkAndSettle(cluster_.Scale(widgets_, widget_->key(), 2));
  EXPECT_EQ(Status(), "2 expected, 1 allowed");
  Patch(widgets_, widget_->key(), R"({"spec":{"size":null}})");
  EXPECT_EQ(Status(), R"(the spec replicas field ".spec.size" does not exist in the Widget db)");
}

TEST_F(CustomBudgetTest, FollowsTheDefinition) {
  SetVersions(widgets_, {{"v1"}});
  EXPECT_EQ(Status(), "widgets.example.com does not implement the scale subresource");
  EXPECT_FALSE(Evict("a"));
  SetVersions(widgets_, {{"v1"}, {"v2", true, ".spec.pool.n"}});
  EXPECT_EQ(Status(), "5 expected, 0 allowed");
}

}  // namespace
}  // namespace pinnace::test
