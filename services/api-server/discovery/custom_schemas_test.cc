#include "services/api-server/discovery/custom_schemas.h"

#include <string>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/text/json.h"
#include "libs/text/yaml.h"
#include "services/api-server/discovery/widget_fixture.h"

namespace pinnace::api_server {
namespace {

Json PublishedWidget(OpenApiVersion version, const std::string& schema) {
  const SharedCustomKind widgets = Widgets{.schema = schema}.Serve();
  Definitions definitions(version);
  return DescribeCustomKind(*widgets->FindVersion("v1"), definitions).at("com.example.v1.Widget");
}

Json PublishedSpec(OpenApiVersion version, absl::string_view spec) {
  const std::string schema = absl::StrCat("{type: object, properties: {spec: ", spec, "}}");
  return PublishedWidget(version, schema).at("properties").at("spec");
}

std::string CanonicalOfYaml(absl::string_view yaml) {
  return WriteJson(ParseFirstYaml(yaml).value().value, kCanonicalJson);
}

TEST(CustomSchemasTest, PublishesWhatEachVersionOfOpenApiCanExpress) {
  const struct {
    const char* given;
    const char* v2;
    const char* v3 = nullptr;  // Null if it is as given.
  } cases[] = {
      {"{type: integer, default: 3, maximum: 9.5}", "{type: integer, maximum: 9.5}"},
      {"{type: string, example: a}", "{type: string}", "{type: string}"},
      {"{type: string, not: {enum: [a]}, oneOf: [{minLength: 1}]}", "{type: string}"},
      {"{type: array, nullable: true, items: {type: string}}", "{}"},
      {"{type: object, required: [a, b], properties: {a: {type: string, nullable: true}}}",
       "{type: object, required: [b], properties: {a: {}}}"},
      {"{type: object, required: [a], additionalProperties: {type: string, nullable: true}}",
       "{type: object, additionalProperties: {}}"},
      {"{type: object, additionalProperties: true}", "{type: object, additionalProperties: true}"},
      {"{type: object, properties: {a: {type: string}}, x-kubernetes-preserve-unknown-fields: "
       "true}",
       "{x-kubernetes-preserve-unknown-fields: true}"},
      {"{x-kubernetes-int-or-string: true}", "{x-kubernetes-int-or-string: true}",
       "{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}"},
      {"{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}",
       "{x-kubernetes-int-or-string: true}"},
      {"{x-kubernetes-int-or-string: true, anyOf: [{minimum: 1}]}",
       "{x-kubernetes-int-or-string: true}",
       "{x-kubernetes-int-or-string: true, anyOf: [{minimum: 1}],"
       " allOf: [{anyOf: [{type: integer}, {type: string}]}]}"},
      // These are the names of properties, and not keywords.
      {"{type: object, properties: {default: {type: string}, example: {type: string}}}",
       "{type: object, properties: {default: {type: string}, example: {type: string}}}"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.given);
    EXPECT_EQ(WriteJson(PublishedSpec(OpenApiVersion::kV2, c.given), kCanonicalJson),
              CanonicalOfYaml(c.v2));
    EXPECT_EQ(WriteJson(PublishedSpec(OpenApiVersion::kV3, c.given), kCanonicalJson),
              CanonicalOfYaml(c.v3 != nullptr ? c.v3 : c.given));
  }
}

TEST(CustomSchemasTest, AnEmbeddedResourceHasATypeAndMetadata) {
  const Json spec =
      PublishedSpec(OpenApiVersion::kV3, "{type: object, x-kubernetes-embedded-resource: true}");
  EXPECT_EQ(WriteJson(spec.at("required")), R"(["kind","apiVersion"])");
  EXPECT_THAT(WriteJson(spec.at("properties").at("metadata")), testing::HasSubstr("v1.ObjectMeta"));
}

TEST(CustomSchemasTest, ARootThatKeepsUnknownFieldsHasNoPropertiesInV2) {
  const std::string schema = "{type: object, x-kubernetes-preserve-unknown-fields: true}";
  EXPECT_EQ(FindMember(PublishedWidget(OpenApiVersion::kV2, schema), "properties"), nullptr);
  EXPECT_EQ(PublishedWidget(OpenApiVersion::kV3, schema).at("properties").as_object().size(), 3);
}

}  // namespace
}  // namespace pinnace::api_server
