#include "services/controller-manager/budgets/expected_scale.h"

#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "services/controller-manager/shared/trimming.h"
#include "tests/support/builders.h"
#include "tests/support/custom_builders.h"

namespace pinnace::controller_manager::expected_scale_test {
namespace {

struct Case {
  std::string name;
  std::vector<test::TestVersion> versions;  // The kind is not defined if there are none.
  std::string want;
  std::string referenced_version = "v1";
  std::string referenced_uid = "w";
  bool webhook = false;
  bool namespaced = true;
};

// Returns the scale, or the error, for two pods of one Widget that is stored in v1.
std::string ScaleIn(const Case& c) {
  const Kind& kind = test::CustomKindNamed("Widget", c.namespaced);
  KnownKinds known_kinds;
  CustomResourceDefinition definition = test::MakeDefinition(kind, c.versions);
  if (c.webhook) definition.mutable_spec()->mutable_conversion()->set_strategy("Webhook");
  if (!c.versions.empty()) known_kinds.Update(nullptr, test::Established(definition));

  ObjectTable widgets;
  widgets.Put(TrimForCache(Object::From(test::MakeCustom(kind, "w", R"(metadata { uid: "w" }
      content: '{"spec":{"a":3,"b":{"c":5},"negative":-1,"text":"7"}}')"))));
  const std::string controlled = absl::Substitute(R"(metadata { owner_references {
      api_version: "example.com/$0" kind: "Widget" name: "w" uid: "$1" controller: true } })",
                                                  c.referenced_version, c.referenced_uid);
  ObjectTable pods;
  for (const char* name : {"x", "y"}) pods.Put(Object::From(test::MakePod(name, {}, controlled)));

  const CacheView cache(known_kinds, [&](const Kind&) -> const ObjectTable& { return widgets; });
  const absl::StatusOr<int> scale = ExpectedScale(pods, cache);
  return scale.ok() ? absl::StrCat(*scale, " replicas") : std::string(scale.status().message());
}

TEST(ExpectedScaleTest, ReadsTheScaleOfACustomController) {
  const test::TestVersion v1 = {"v1", true, ".spec.a"};
  const test::TestVersion v2 = {"v2", true, ".spec.b.c"};
  const test::TestVersion unserved_v2 = {"v2", false, ".spec.b.c"};
  const std::string no_scale = "widgets.example.com does not implement the scale subresource";
  const std::string not_found = "the Widget of the pod x has no replicas";
  const Case cases[] = {
      {"one version", {v1}, "3 replicas"},
      {"the preferred version counts", {v1, v2}, "5 replicas"},
      {"if it is served", {v1, unserved_v2}, "3 replicas"},
      {.name = "no webhook is called", .versions = {v1, v2}, .want = "3 replicas", .webhook = true},
      {"no scale", {{"v1"}}, no_scale},
      {"none in the preferred version", {v1, {"v2"}}, no_scale},
      {"no such field", {{"v1", true, ".spec.d"}}, R"(field ".spec.d" does not exist)"},
      {"not an integer", {{"v1", true, ".spec.text"}}, "does not exist"},
      {"out of range", {{"v1", true, ".spec.negative"}}, "0 replicas"},
      {"no definition", {}, not_found},
      {"a reference to a version that is not served", {v1, unserved_v2}, not_found, "v2"},
      {"a namesake", {v1}, not_found, "v1", "other"},
      {.name = "cluster-scoped", .versions = {v1}, .want = not_found, .namespaced = false},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_THAT(ScaleIn(c), testing::HasSubstr(c.want));
  }
}

}  // namespace
}  // namespace pinnace::controller_manager::expected_scale_test
