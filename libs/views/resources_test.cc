#include "libs/views/resources.h"

#include <gtest/gtest.h>

#include "tests/support/builders.h"

namespace pinnace {
namespace {

TEST(PodRequestsTest, CountsSidecarsThePeakOfInitAndOverhead) {
  const auto spec = test::FromText<v1::PodSpec>(R"(
      init_containers { restart_policy: "Always"
                        resources { requests { key: "cpu" value { value: "1" } } } }
      init_containers { resources { requests { key: "cpu" value { value: "3" } } } }
      containers { resources { requests { key: "cpu" value { value: "2" } } } }
      overhead { key: "cpu" value { value: "100m" } })");
  EXPECT_EQ(PodRequests(spec), (Amounts{{"cpu", 4100}}));
  EXPECT_EQ(PodRequests(spec, {.if_absent = {{"memory", 10}}}).at("memory"), 20);
}

}  // namespace
}  // namespace pinnace
