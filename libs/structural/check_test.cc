// The expected values of the tables were recorded from Kubernetes 1.34.3.
#include "libs/structural/check.h"

#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/structural/testing/schemas.h"

namespace pinnace {
namespace {

std::vector<std::string> CheckProps(const apiextensions::v1::JSONSchemaProps& props,
                                    const SchemaCheckOptions& options = {}) {
  FieldErrors errors;
  CheckDefinitionSchema(props, options, FieldPath("s"), errors);
  return ReasonsAndFields(errors);
}

TEST(CheckDefinitionSchemaTest, JudgesTheRoot) {
  const struct {
    std::string name;
    std::string schema;
    std::vector<std::string> want;
    bool status_subresource = false;
  } cases[] = {
      {"no type at the root", "{}", {"Required s.type"}},
      {"a string at the root", "{type: string}", {"Invalid s.type"}},
      {"a nullable root", "{type: object, nullable: true}", {"Forbidden s.nullable"}},
      {"a map at the root",
       "{type: object, additionalProperties: {type: string}}",
       {"Forbidden s.additionalProperties"}},
      {"a root that preserves everything", "{x-kubernetes-preserve-unknown-fields: true}", {}},
      {"anyOf at the root, with status", "{type: object, anyOf: [{}]}", {"Invalid s"}, true},
      {"a root of no type, with status", "{x-kubernetes-preserve-unknown-fields: true}", {}, true},
      {"a field only in an alternative of the root",
       "{type: object, anyOf: [{properties: {a: {}}}]}",
       {"Required s.properties[a]"}},
      {"a restricted name",
       "{type: object, properties: {metadata: {type: object, properties: {name: {type: string, "
       "maxLength: 5}}}}}",
       {}},
      {"restricted labels",
       "{type: object, properties: {metadata: {type: object, properties: {labels: {type: "
       "object}}}}}",
       {"Forbidden s.properties[metadata]"}},
      {"described metadata",
       "{type: object, properties: {metadata: {type: object, description: a}}}",
       {"Forbidden s.properties[metadata]"}},
      {"a default name",
       "{type: object, properties: {metadata: {type: object, properties: {name: {type: string, "
       "default: a}}}}}",
       {"Forbidden s.properties[metadata].properties[name].default"}},
      {"a numeric kind",
       "{type: object, properties: {kind: {type: integer}}}",
       {"Invalid s.properties[kind].type"}},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_THAT(CheckProps(PropsFromYaml(c.schema), {c.status_subresource}),
                ::testing::UnorderedElementsAreArray(c.want));
  }
}

TEST(CheckDefinitionSchemaTest, JudgesAProperty) {
  const struct {
    std::string name;
    std::string schema;
    std::vector<std::string> want;
  } cases[] = {
      {"no type", "{}", {"Required v.type"}},
      {"an unknown type", "{type: text}", {"NotSupported v.type"}},
      {"the type null", "{type: 'null'}", {"NotSupported v.type", "Forbidden v.type"}},
      {"no items", "{type: array}", {"Required v.items"}},
      {"a list of item schemas", "{type: array, items: [{type: string}]}", {"Forbidden v.items"}},
      {"a reference", "{'$ref': a}", {"Forbidden v.$ref"}},
      {"a dialect", "{type: string, '$schema': a}", {"Invalid s"}},
      {"other unsupported keywords",
       "{type: string, id: a, patternProperties: {a: {type: string}}, definitions: {a: {type: "
       "string}}, additionalItems: true, dependencies: {a: [b]}}",
       {"Forbidden v.id", "Forbidden v.additionalItems", "Forbidden v.patternProperties",
        "Forbidden v.definitions", "Forbidden v.dependencies"}},
      {"uniqueItems",
       "{type: array, items: {type: string}, uniqueItems: true}",
       {"Forbidden v.uniqueItems"}},
      {"properties and additionalProperties",
       "{type: object, properties: {a: {type: string}}, additionalProperties: {type: string}}",
       {"Forbidden v.additionalProperties"}},
      {"properties and any others",
       "{type: object, properties: {a: {type: string}}, additionalProperties: true}",
       {}},
      {"preserve set to false",
       "{type: string, x-kubernetes-preserve-unknown-fields: false}",
       {"Invalid v.x-kubernetes-preserve-unknown-fields"}},
      {"a bad pattern", "{type: string, pattern: '(?=a)'}", {"Invalid v.pattern"}},
      {"an int-or-string that preserves",
       "{x-kubernetes-int-or-string: true, x-kubernetes-preserve-unknown-fields: true}",
       {"Invalid v.x-kubernetes-preserve-unknown-fields"}},
      {"an int-or-string with a type", "{x-kubernetes-int-or-string: true, type: string}", {}},
      {"an int-or-string with allOf",
       "{x-kubernetes-int-or-string: true, allOf: [{anyOf: [{type: integer}, {type: string}]}, "
       "{pattern: a}]}",
       {}},
      {"the int-or-string alternatives alone",
       "{type: string, anyOf: [{type: integer}, {type: string}]}",
       {}},
      {"structure in an alternative",
       "{type: string, oneOf: [{type: string, description: a, nullable: true, default: a, "
       "additionalProperties: true, x-kubernetes-validations: [{rule: 'true'}]}]}",
       {"Forbidden v.oneOf[0].additionalProperties", "Forbidden v.oneOf[0].default",
        "Forbidden v.oneOf[0].description", "Forbidden v.oneOf[0].nullable",
        "Forbidden v.oneOf[0].type", "Forbidden v.oneOf[0].x-kubernetes-validations"}},
      {"a false additionalProperties in an alternative",
       "{type: object, oneOf: [{additionalProperties: false}]}",
       {}},
      {"a field only in a deeper alternative",
       "{type: object, anyOf: [{properties: {a: {}}}]}",
       {}},
      {"metadata in an alternative",
       "{type: object, properties: {metadata: {type: string}}, not: {properties: {metadata: {}}}}",
       {"Forbidden v.not.properties[metadata]"}},
      {"a resource with no properties",
       "{type: object, x-kubernetes-embedded-resource: true}",
       {"Required v.properties"}},
      {"a resource that is a string",
       "{type: string, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: "
       "true}",
       {"Invalid v.type"}},
      {"a resource in metadata",
       "{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: "
       "true, properties: {metadata: {type: object, properties: {a: {type: object, "
       "x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}}}}}",
       {"Forbidden v.properties[metadata].properties[a].x-kubernetes-embedded-resource"}},
      {"a map type on a string",
       "{type: string, x-kubernetes-map-type: flat}",
       {"Invalid v.type", "NotSupported v.x-kubernetes-map-type"}},
      {"a list type on a string",
       "{type: string, x-kubernetes-list-type: bag}",
       {"Invalid v.type", "NotSupported v.x-kubernetes-list-type"}},
      {"a set of granular objects",
       "{type: array, items: {type: object, nullable: true}, x-kubernetes-list-type: set}",
       {"Invalid v.items.x-kubernetes-map-type", "Forbidden v.items.nullable"}},
      {"a set of sets",
       "{type: array, items: {type: array, items: {type: string}, x-kubernetes-list-type: set}, "
       "x-kubernetes-list-type: set}",
       {"Invalid v.items.x-kubernetes-list-type"}},
      {"keys with no list type",
       "{type: array, items: {type: object, properties: {a: {type: string}}}, "
       "x-kubernetes-list-map-keys: [a]}",
       {"Required v.x-kubernetes-list-type"}},
      {"a map list with no keys",
       "{type: array, items: {type: string}, x-kubernetes-list-type: map}",
       {"Required v.x-kubernetes-list-map-keys", "Invalid v.items.type"}},
      {"bad keys",
       "{type: array, items: {type: object, properties: {a: {type: object}, b: {type: string, "
       "nullable: true, default: a}}}, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: "
       "[a, b, c, b]}",
       {"Invalid v.items.properties[a].type", "Invalid v.x-kubernetes-list-map-keys",
        "Invalid v.x-kubernetes-list-map-keys", "Required v.items.properties[a].default",
        "Forbidden v.items.properties[b].nullable", "Forbidden v.items.properties[b].nullable"}},
      {"a default of the wrong type", "{type: string, default: 1}", {"TypeInvalid v.default"}},
      {"a default with unknown fields",
       "{type: object, properties: {a: {type: string}}, default: {b: 1}}",
       {"Invalid v.default"}},
      {"a default with a bad item",
       "{type: array, items: {type: integer, minimum: 5}, default: [1]}",
       {"Invalid v.default.[0]"}},
      {"a default that lacks a defaulted field",
       "{type: object, properties: {a: {type: string, default: a}}, required: [a], default: {}}",
       {"Required v.default.a"}},
      {"a default with a null",
       "{type: object, properties: {a: {type: string}}, default: {a: null}}",
       {"TypeInvalid v.default.a"}},
      {"a default with duplicates",
       "{type: array, items: {type: integer}, default: [1, 1], x-kubernetes-list-type: set}",
       {}},
      {"a bad default in a map",
       "{type: object, additionalProperties: {type: string, default: 1}}",
       {}},
      {"a default resource with no kind",
       "{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: "
       "true, default: {apiVersion: v1, metadata: {colour: 1}}}",
       {"Required v.default.kind"}},
      {"a default that spoils metadata",
       "{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: "
       "true, properties: {metadata: {type: object, properties: {name: {type: string, default: "
       "'a/b'}}}}}",
       {"Invalid v.properties[metadata].properties[name].default"}},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    std::vector<std::string> found =
        CheckProps(PropsFromYaml(absl::StrCat("{type: object, properties: {v: ", c.schema, "}}")));
    for (std::string& line : found) absl::StrReplaceAll({{"s.properties[v]", "v"}}, &line);
    EXPECT_THAT(found, ::testing::UnorderedElementsAreArray(c.want));
  }
}

TEST(CheckDefinitionSchemaTest, RefusesASchemaThatIsTooDeep) {
  apiextensions::v1::JSONSchemaProps root;
  apiextensions::v1::JSONSchemaProps* deepest = &root;
  root.set_type("object");
  for (int depth = 1; depth < kMaxSchemaDepth; ++depth) {
    deepest = &(*deepest->mutable_properties())["a"];
    deepest->set_type("object");
  }
  EXPECT_THAT(CheckProps(root), ::testing::IsEmpty());
  deepest->add_any_of();
  EXPECT_THAT(CheckProps(root), ::testing::ElementsAre("Forbidden s"));
}

TEST(CheckDefinitionSchemaTest, RefusesASchemaWithTooManyNodes) {
  apiextensions::v1::JSONSchemaProps root = PropsFromYaml("{type: object}");
  for (int i = 0; i < kMaxSchemaNodes; ++i) root.add_any_of();
  EXPECT_THAT(CheckProps(root), ::testing::ElementsAre("Forbidden s"));
}

TEST(CheckDefinitionSchemaTest, RefusesADefaultThatIsNotJson) {
  apiextensions::v1::JSONSchemaProps root = PropsFromYaml("{type: object}");
  root.mutable_default_()->set_raw("{");
  EXPECT_THAT(CheckProps(root), ::testing::ElementsAre("Invalid s.default"));
}

}  // namespace
}  // namespace pinnace
