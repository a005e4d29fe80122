#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/kinds/manifests/defined_kind.h"
#include "libs/kinds/manifests/manifest.h"
#include "tests/support/widget_manifests.h"

namespace pinnace {
namespace {

using test::WidgetDefinitionYaml;
using test::WidgetYaml;

Catalog CatalogWithWidgets() {
  Catalog catalog = BuiltInCatalog();
  const std::vector<Manifest> manifests = ReadManifests(WidgetDefinitionYaml(), "f").value();
  EXPECT_EQ(AddDefinedKind(manifests.front(), catalog), absl::OkStatus());
  return catalog;
}

// Returns the error, or each custom object's version and warnings.
std::string ReadCustom(absl::string_view text, ManifestOptions options = {}) {
  const absl::StatusOr<std::vector<Manifest>> manifests = ReadManifests(text, "f", options);
  if (!manifests.ok()) return std::string(manifests.status().message());
  std::string summary;
  for (const Manifest& manifest : *manifests) {
    if (manifest.custom == nullptr) continue;
    absl::StrAppend(&summary, manifest.version, manifest.awaits_definition ? " awaits" : " served");
    for (const std::string& warning : manifest.warnings) absl::StrAppend(&summary, "; ", warning);
  }
  return summary;
}

TEST(CustomManifestsTest, KnowsTheKindsOfTheCatalogAndOfTheText) {
  const Catalog widgets = CatalogWithWidgets();
  const std::string definition = WidgetDefinitionYaml();
  const struct {
    std::string name;
    std::string text;
    const Catalog* catalog;
    std::string want;
  } cases[] = {
      {"in the catalog", WidgetYaml("", "v1beta1"), &widgets, "v1beta1 served"},
      {"defined before", definition + WidgetYaml(""), &BuiltInCatalog(), "v1 awaits"},
      {"defined after", WidgetYaml("") + definition, &BuiltInCatalog(), "v1 awaits"},
      {"defined as in the catalog", definition + WidgetYaml(""), &widgets, "v1 served"},
      {"defined anew", WidgetDefinitionYaml("parts:", "bits:") + WidgetYaml("spec: {bits: []}"),
       &widgets, "v1 awaits"},
      {"an invalid definition that nothing uses", WidgetDefinitionYaml("Namespaced", "Galaxy"),
       &BuiltInCatalog(), ""},
      {"not defined", WidgetYaml(""), &BuiltInCatalog(),
       R"(f:2: kind: there is no kind "Widget"; apply its CustomResourceDefinition first, or with it)"},
      {"another version", WidgetYaml("", "v2"), &widgets,
       R"(f:1: apiVersion: there is no Widget in "example.com/v2"; write "apiVersion: example.com/v1")"},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(ReadCustom(c.text, {.catalog = c.catalog}), c.want) << c.name;
  }
}

TEST(CustomManifestsTest, NamesTheLineTheFieldAndAFix) {
  const Catalog widgets = CatalogWithWidgets();
  const struct {
    std::string text;
    std::string want;
  } cases[] = {
      {WidgetYaml("spec:\n  replcas: 1"),
       R"(f:5: spec.replcas: unknown field; did you mean "replicas"?)"},
      {WidgetYaml("spec:\n  parts:\n  - {}\n  - Name: a"),
       R"(f:7: spec.parts[1].Name: unknown field; did you mean "name"?)"},
      {WidgetYaml("spec: {}\ncolour: red"), R"(f:5: colour: unknown field; indent it further)"},
      {WidgetYaml("\"\\e[2J\\n\": 1"), "f:4: \\x1b[2J\\n: unknown field"},
      {WidgetDefinitionYaml("Namespaced", "Galaxy") + WidgetYaml(""), "f:7: spec.scope: "},
      {WidgetDefinitionYaml("widgets", "gizmos") + WidgetYaml(""),
       R"(f:8: spec.names: Invalid value: "WidgetList" is already in use)"},
      {WidgetDefinitionYaml("type: array", "type: list") + WidgetYaml(""),
       "f:29: spec.versions[0].schema.openAPIV3Schema.properties[spec].properties[parts].type: "},
  };
  for (const auto& c : cases) {
    EXPECT_THAT(ReadCustom(c.text, {.catalog = &widgets}), testing::HasSubstr(c.want));
  }
}

TEST(CustomManifestsTest, CanWarnOfAnUnknownField) {
  const std::string text = WidgetYaml("zzz: 1") + WidgetDefinitionYaml();
  EXPECT_EQ(ReadCustom(text, {.allow_unknown_fields = true}), "v1 awaits; f:4: zzz: unknown field");
}

TEST(CustomManifestsTest, FindsTheFieldsOfADefinitionsRefusalInTheFile) {
  const std::vector<Manifest> manifests = ReadManifests(WidgetDefinitionYaml(), "f").value();
  const struct {
    std::string field;
    std::string want;
  } cases[] = {
      {"<nil>", "f:1: no"},
      {"spec.version", "f:10: spec.versions[0].name: no"},
      {"spec.versions[1].name", "f:45: spec.versions[1].name: no"},
      {"spec.subresources.scale", "f:40: spec.versions[0].subresources.scale: no"},
      {"spec.additionalPrinterColumns[1].JSONPath",
       "f:44: spec.versions[0].additionalPrinterColumns[1].jsonPath: no"},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(manifests.front().ExplainCause({.field = c.field, .message = "no"}), c.want);
  }
}

}  // namespace
}  // namespace pinnace
