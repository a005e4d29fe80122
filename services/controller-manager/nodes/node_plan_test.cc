#include "services/controller-manager/nodes/node_plan.h"

#include <string>

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <gtest/gtest.h>

#include "services/controller-manager/nodes/taint_evictor.h"
#include "tests/support/builders.h"

namespace pinnace::controller_manager {
namespace {

TEST(NodePlanTest, TaintsFollowTheirSources) {
  const std::string evicting =
      R"(spec { taints { key: "node.kubernetes.io/unreachable" effect: "NoExecute" } })";
  const struct {
    std::string ready;
    std::string more;
    EvictionPolicy policy;
    std::string want;
  } cases[] = {
      {"True", evicting, EvictionPolicy::kEvict, ""},
      {"True", "spec { unschedulable: true }", EvictionPolicy::kEvict, " unschedulable:NoSchedule"},
      {"True", R"(status { conditions { type: "DiskPressure" status: "True" } })",
       EvictionPolicy::kEvict, " disk-pressure:NoSchedule"},
      {"Unknown", "", EvictionPolicy::kEvict, " unreachable:NoSchedule unreachable:NoExecute"},
      {"Unknown", "", EvictionPolicy::kWait, " unreachable:NoSchedule"},
      {"Unknown", evicting, EvictionPolicy::kSuspend, " unreachable:NoSchedule"},
      {"False", evicting, EvictionPolicy::kWait, " not-ready:NoSchedule not-ready:NoExecute"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.ready + " " + c.more);
    v1::Node node = test::MakeNode("a", {}, c.more);
    node.mutable_status()->mutable_conditions(0)->set_status(c.ready);
    const auto taints = PlanTaints(node, c.policy, absl::UnixEpoch());
    ASSERT_TRUE(taints.has_value());
    std::string text;
    for (const v1::Taint& taint : taints.value_or(std::vector<v1::Taint>())) {
      absl::StrAppend(&text, " ", absl::StripPrefix(taint.key(), "node.kubernetes.io/"), ":",
                      taint.effect());
    }
    EXPECT_EQ(text, c.want);
  }
}

TEST(ToleratedForTest, IsTheShortestLimit) {
  const std::vector<v1::Taint> taints = {
      test::FromText<v1::Taint>(R"(key: "a" effect: "NoExecute")"),
      test::FromText<v1::Taint>(R"(key: "b" effect: "NoExecute")")};
  const struct {
    std::string tolerations;
    absl::Duration want;
  } cases[] = {
      {R"({ key: "a" })", absl::ZeroDuration()},
      {R"({ operator: "Exists" })", absl::InfiniteDuration()},
      {R"({ key: "a" toleration_seconds: 9 }, { key: "b" toleration_seconds: 5 })",
       absl::Seconds(5)},
      {R"({ key: "a" }, { key: "b" toleration_seconds: -1 })", absl::ZeroDuration()},
  };
  for (const auto& c : cases) {
    const v1::Pod pod = test::MakePod("p", {}, "spec { tolerations: [" + c.tolerations + "] }");
    EXPECT_EQ(ToleratedFor(*Object::From(pod), taints), c.want) << c.tolerations;
  }
}

}  // namespace
}  // namespace pinnace::controller_manager
