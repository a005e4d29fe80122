#include "libs/views/resize.h"

#include <string>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "libs/views/resources.h"
#include "tests/support/builders.h"

namespace pinnace {
namespace {

std::string CpuEntry(const char* field, const std::string& amount) {
  return absl::StrCat(field, " { key: 'cpu' value { value: '", amount, "' } } ");
}

// `reason` is the reason of the pod's PodResizePending condition, or empty for no condition.
v1::Pod ResizedPod(const std::string& wanted, const std::string& allocated,
                   const std::string& in_force, const std::string& reason = "") {
  const std::string pending =
      reason.empty() ? "" : "conditions { type: 'PodResizePending' reason: '" + reason + "' }";
  return test::FromText<v1::Pod>(
      absl::StrCat("spec { containers { name: 'app' resources { ", CpuEntry("requests", wanted),
                   "} } }", "status { ", pending, " container_statuses { name: 'app' ",
                   CpuEntry("allocated_resources", allocated), "resources { ",
                   CpuEntry("requests", in_force), "} } }"));
}

TEST(SpecAsHeldTest, HoldsTheMostThatThePodHasOrMayGet) {
  const struct {
    std::string name;
    v1::Pod pod;
    int64_t for_scheduler;
    int64_t for_node;
  } cases[] = {
      {"at rest", ResizedPod("2", "2", "2"), 2000, 2000},
      {"shrinking", ResizedPod("1", "1", "3"), 3000, 3000},
      {"growing", ResizedPod("3", "3", "1"), 3000, 3000},
      {"deferred", ResizedPod("3", "1", "1", "Deferred"), 3000, 1000},
      {"infeasible", ResizedPod("6", "1", "1", "Infeasible"), 1000, 1000},
      {"infeasible while growing", ResizedPod("6", "2", "1", "Infeasible"), 2000, 2000},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.name);
    EXPECT_EQ(PodRequests(SpecAsHeld(row.pod, UngrantedRequests::kCount))["cpu"],
              row.for_scheduler);
    EXPECT_EQ(PodRequests(SpecAsHeld(row.pod, UngrantedRequests::kIgnore))["cpu"], row.for_node);
  }
}

TEST(SpecAsHeldTest, OfInitContainersOnlyASidecarIsResized) {
  v1::Pod pod = ResizedPod("1", "1", "3");
  pod.mutable_spec()->mutable_init_containers()->Swap(pod.mutable_spec()->mutable_containers());
  v1::PodStatus& status = *pod.mutable_status();
  status.mutable_init_container_statuses()->Swap(status.mutable_container_statuses());
  EXPECT_EQ(PodRequests(SpecAsHeld(pod, UngrantedRequests::kCount))["cpu"], 1000);
  pod.mutable_spec()->mutable_init_containers(0)->set_restart_policy("Always");
  EXPECT_EQ(PodRequests(SpecAsHeld(pod, UngrantedRequests::kCount))["cpu"], 3000);
}

TEST(HeldRequestsKeyTest, ChangesOnlyWithWhatIsHeld) {
  const auto key = [](const v1::Pod& pod) { return HeldRequestsKey(*Object::From(pod)); };
  EXPECT_EQ(key(test::MakePod("web", {}, "status { container_statuses { name: 'app' } }")), "");
  EXPECT_EQ(key(ResizedPod("3", "1", "1")), key(ResizedPod("3", "1", "1", "Deferred")));
  EXPECT_NE(key(ResizedPod("3", "1", "1")), key(ResizedPod("3", "1", "1", "Infeasible")));
  EXPECT_NE(key(ResizedPod("3", "1", "1")), key(ResizedPod("3", "3", "1")));
  EXPECT_NE(key(ResizedPod("3", "3", "1")), key(ResizedPod("3", "3", "3")));
}

}  // namespace
}  // namespace pinnace
