#include "libs/object/kind_map.h"

#include <deque>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace pinnace {
namespace {

TEST(KindMapTest, KeepsKindsApartInTheOrderOfTheirAddition) {
  const Kind widget{.name = "Widget"};
  const Kind gadget{.name = "Gadget"};
  KindMap<int> counts;
  counts[kinds::kNode] = 1;
  counts[widget] = 2;
  counts[kinds::kPod] = 3;

  EXPECT_THAT(counts.Find(widget), testing::Pointee(2));
  EXPECT_THAT(counts.Find(kinds::kPod), testing::Pointee(3));
  EXPECT_EQ(counts.Find(gadget), nullptr);
  EXPECT_EQ(counts.Find(kinds::kJob), nullptr);
  std::vector<std::string> names;
  for (const auto& [kind, count] : counts) names.emplace_back(kind.name);
  EXPECT_THAT(names, testing::ElementsAre("Node", "Widget", "Pod"));
}

TEST(KindMapTest, AnEntryStaysInPlaceAsTheMapGrows) {
  const std::deque<Kind> more_kinds(1000);
  KindMap<int> counts;
  const int* pods = &counts[kinds::kPod];
  for (const Kind& kind : more_kinds) counts[kind] = 1;
  counts[kinds::kJob] = 1;
  EXPECT_EQ(&counts[kinds::kPod], pods);
}

}  // namespace
}  // namespace pinnace
