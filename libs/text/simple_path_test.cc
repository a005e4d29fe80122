#include "libs/text/simple_path.h"

#include <gtest/gtest.h>

namespace pinnace {
namespace {

TEST(SimplePathTest, ReadsAndWritesThroughObjects) {
  Json object = ParseJson(R"({"status": 7})").value();
  EXPECT_EQ(FindAtSimplePath(object, ".spec.replicas"), nullptr);
  EXPECT_TRUE(SetAtSimplePath(object, ".spec.replicas", 3));
  EXPECT_EQ(*FindAtSimplePath(object, "spec.replicas"), 3);
  EXPECT_FALSE(SetAtSimplePath(object, ".status.replicas", 3));
  EXPECT_EQ(WriteJson(object), R"({"status":7,"spec":{"replicas":3}})");
}

}  // namespace
}  // namespace pinnace
