#include "services/controller-manager/shared/known_kinds.h"

#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/custom_builders.h"

namespace pinnace::controller_manager::known_kinds_test {
namespace {

using test::CustomKindNamed;
using test::Established;
using test::MakeDefinition;

TEST(KnownKindsTest, FindsOnlyWhatIsServed) {
  const Kind& widgets = CustomKindNamed("Widget");
  const Kind& services = CustomKindNamed("Service");
  KnownKinds known;
  known.Update(nullptr, Established(MakeDefinition(widgets, {{"v1"}, {"v2"}, {"v3", false}})));
  known.Update(nullptr, Established(MakeDefinition(services)));
  known.Update(nullptr, Object::From(MakeDefinition(CustomKindNamed("Unestablished"))));
  const struct {
    std::string api_version, name;
    const Kind* want;
  } cases[] = {
      {"example.com/v1", "Widget", &widgets}, {"example.com/v2", "Widget", &widgets},
      {"example.com/v3", "Widget", nullptr},  {"example.com/v4", "Widget", nullptr},
      {"example.org/v1", "Widget", nullptr},  {"example.com/v1", "Service", &services},
      {"v1", "Service", &kinds::kService},    {"example.com/v1", "Unestablished", nullptr},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.api_version + " " + c.name);
    EXPECT_EQ(known.FindByName(c.api_version, c.name), c.want);
  }
  EXPECT_FALSE(known.Contains(CustomKindNamed("Widget", /*namespaced=*/false)));
}

TEST(KnownKindsTest, ReportsOnlyChangesThatMatter) {
  CustomResourceDefinition definition = MakeDefinition(CustomKindNamed("Widget"));
  KnownKinds known;
  std::vector<bool> reports;
  known.OnChange([&](const Kind& kind) { reports.push_back(known.Contains(kind)); });
  const ObjectPtr first = Established(definition);
  definition.mutable_spec()->mutable_names()->add_short_names("w");
  const ObjectPtr second = Established(definition);
  definition.mutable_spec()->mutable_versions(0)->set_served(false);
  const ObjectPtr third = Established(definition);

  known.Update(nullptr, first);
  known.Update(first, second);
  known.Update(second, third);
  known.Update(third, nullptr);
  EXPECT_THAT(reports, testing::ElementsAre(true, true, false));
}

TEST(KnownKindsTest, KeepsASuccessorThatIsReportedBeforeTheRemoval) {
  CustomResourceDefinition definition = MakeDefinition(CustomKindNamed("Widget"));
  const ObjectPtr old = Established(definition);
  definition.mutable_metadata()->set_name("things.example.com");
  definition.mutable_spec()->mutable_names()->set_plural("things");
  KnownKinds known;
  known.Update(nullptr, old);
  known.Update(nullptr, Established(definition));
  known.Update(old, nullptr);
  const Kind* found = known.FindByName("example.com/v1", "Widget");
  ASSERT_NE(found, nullptr);
  EXPECT_EQ(found->plural, "things");
}

}  // namespace
}  // namespace pinnace::controller_manager::known_kinds_test
