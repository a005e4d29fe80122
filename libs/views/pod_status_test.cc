#include "libs/views/pod_status.h"

#include <cstdint>
#include <optional>
#include <string>

#include <gtest/gtest.h>

#include "libs/object/conditions.h"
#include "tests/support/builders.h"

namespace pinnace {
namespace {

using test::MakePod;
using test::ObjectFromText;

TEST(PodStatusViewTest, ReadsPlainFields) {
  for (const char* text : {"", "status { start_time {} }",
                           "status { phase: 'Failed' reason: 'Evicted' pod_ip: '10.0.0.1' "
                           "nominated_node_name: 'b' start_time { seconds: 7 } }"}) {
    SCOPED_TRACE(text);
    const v1::Pod pod = MakePod("web", {}, text);
    const ObjectPtr object = Object::From(pod);
    EXPECT_EQ(PhaseOf(*object), pod.status().phase());
    EXPECT_EQ(StatusReasonOf(*object), pod.status().reason());
    EXPECT_EQ(PodIpOf(*object), pod.status().pod_ip());
    EXPECT_EQ(NominatedNodeOf(*object), pod.status().nominated_node_name());
    EXPECT_EQ(HasStartTime(*object), pod.status().has_start_time());
    EXPECT_EQ(StartTimeOf(*object).value_or(0), pod.status().start_time().seconds());
  }
}

TEST(PodStatusViewTest, APodIsActiveUntilItEndsOrIsDeleted) {
  const struct {
    std::string pod;
    bool ended, active;
  } cases[] = {
      {.pod = "", .ended = false, .active = true},
      {.pod = "status { phase: 'Running' }", .ended = false, .active = true},
      {.pod = "status { phase: 'Succeeded' }", .ended = true, .active = false},
      {.pod = "status { phase: 'Failed' }", .ended = true, .active = false},
      {.pod = "metadata { deletion_timestamp { seconds: 1 } }", .ended = false, .active = false},
  };
  for (const auto& row : cases) {
    const ObjectPtr pod = Object::From(MakePod("web", {}, row.pod));
    EXPECT_EQ(HasEnded(*pod), row.ended) << row.pod;
    EXPECT_EQ(IsPodActive(*pod), row.active) << row.pod;
  }
}

TEST(PodStatusViewTest, ReadsOnlyConditionsThatAreTrue) {
  const struct {
    std::string condition;
    std::optional<int64_t> ready_since;
    std::string disruption;
  } cases[] = {
      {"type: 'Ready' status: 'True' last_transition_time { seconds: 9 }", 9, ""},
      {"type: 'Ready' status: 'True'", 0, ""},
      {"type: 'Ready' status: 'False' last_transition_time { seconds: 9 }", std::nullopt, ""},
      {"type: 'DisruptionTarget' status: 'True' reason: 'Drain'", std::nullopt, "Drain"},
      {"type: 'DisruptionTarget' status: 'False' reason: 'Drain'", std::nullopt, ""},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.condition);
    v1::Pod pod = MakePod("web", {}, "status { conditions { type: 'Other' status: 'True' } }");
    test::MergeText(row.condition, *pod.mutable_status()->add_conditions());
    const ObjectPtr object = Object::From(pod);
    EXPECT_EQ(IsPodReady(*object), IsConditionTrue(pod.status().conditions(), kReadyCondition));
    EXPECT_EQ(ReadySinceOf(*object), row.ready_since);
    EXPECT_EQ(DisruptionReasonOf(*object), row.disruption);
  }
}

TEST(PodStatusViewTest, CountsTheRestartsOfContainersAndSidecarsApart) {
  const MostRestarts most = MostRestartsOf(*ObjectFromText(kinds::kPod, R"(
      spec { init_containers { name: 'setup' }
             init_containers { name: 'proxy' restart_policy: 'Always' } }
      status { container_statuses { restart_count: 4 } container_statuses { restart_count: 1 }
               init_container_statuses { name: 'setup' restart_count: 9 }
               init_container_statuses { name: 'proxy' restart_count: 2 } })"));
  EXPECT_EQ(most.of_container, 4);
  EXPECT_EQ(most.of_sidecar, 2);
}

}  // namespace
}  // namespace pinnace
