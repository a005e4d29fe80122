#include "libs/catalog/catalog.h"

#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/kinds/built_in.h"

namespace pinnace {
namespace {

// This kind has the name and the plural of the core group's Service.
constexpr Kind kOtherService = {.number = 1000,
                                .name = "Service",
                                .group = "example.com",
                                .version = "v1",
                                .plural = "services"};

class CatalogTest : public ::testing::Test {
 protected:
  const KindRules& rules_ = BuiltInRulesOf(kinds::kService);
  const Catalog catalog_{{
      {.kind = kOtherService, .rules = rules_},
      {.kind = kinds::kService, .rules = rules_, .short_names = {"svc"}},
      {.kind = kinds::kReplicaSet, .version = "v2", .rules = rules_},
      {.kind = kinds::kReplicaSet, .rules = rules_, .short_names = {"rs"}},
  }};
};

TEST_F(CatalogTest, FindsAKindByAnySpelling) {
  const struct {
    std::string spelling;
    const Kind* want;
  } cases[] = {
      {"ReplicaSet", &kinds::kReplicaSet},
      {"replicasets", &kinds::kReplicaSet},
      {"RS", &kinds::kReplicaSet},
      {"replicasets.apps", &kinds::kReplicaSet},
      {"replicaset.v1.apps", &kinds::kReplicaSet},
      {"replicasets.v2.apps", &kinds::kReplicaSet},
      {"replicasets.v3.apps", nullptr},
      {"replicasets.batch", nullptr},
      {"pods", nullptr},
      {"", nullptr},
      // A qualified plural means its own group's kind, and a shared spelling the first kind.
      {"services", &kinds::kService},
      {"services.example.com", &kOtherService},
      {"svc", &kinds::kService},
      {"Service", &kOtherService},
  };
  for (const auto& c : cases) EXPECT_EQ(catalog_.FindBySpelling(c.spelling), c.want) << c.spelling;
}

TEST_F(CatalogTest, ServesASecondVersionOfOneKind) {
  const KindVersion* second = catalog_.Find("apps/v2", "replicasets");
  ASSERT_NE(second, nullptr);
  EXPECT_EQ(&second->kind, &kinds::kReplicaSet);
  EXPECT_THAT(second->other_api_versions, testing::ElementsAre("apps/v1"));
  EXPECT_EQ(&catalog_.StorageVersionOf(kinds::kReplicaSet),
            catalog_.Find("apps/v1", "replicasets"));
  EXPECT_EQ(catalog_.Find("apps/v3", "replicasets"), nullptr);
  EXPECT_EQ(catalog_.built_in_kinds().size(), 3);
}

TEST_F(CatalogTest, ItsKindSetTellsGroupsApart) {
  const KindSet& set = catalog_.built_in_kinds();
  const struct {
    std::string name;
    const Kind* found;
    const Kind* want;
  } cases[] = {
      {"core plural", set.FindByQualifiedPlural("services"), &kinds::kService},
      {"qualified plural", set.FindByQualifiedPlural("services.example.com"), &kOtherService},
      {"plural without its group", set.FindByQualifiedPlural("replicasets"), nullptr},
      {"core name", set.FindByName("v1", "Service"), &kinds::kService},
      {"name in a group", set.FindByName("example.com/v1", "Service"), &kOtherService},
      {"name in the wrong group", set.FindByName("apps/v1", "Service"), nullptr},
      {"number", set.FindByNumber(kinds::kService.number), &kinds::kService},
      {"unknown number", set.FindByNumber(kinds::kPod.number), nullptr},
  };
  for (const auto& c : cases) EXPECT_EQ(c.found, c.want) << c.name;
}

}  // namespace
}  // namespace pinnace
