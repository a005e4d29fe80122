// The expected values of the tables were recorded from Kubernetes 1.34.3.
#include "libs/structural/merge_schema.h"

#include <string>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/codec/patch/structure.h"
#include "libs/structural/testing/schemas.h"

namespace pinnace {
namespace {

SharedSchema MergeSchemaWithV(const std::string& yaml) {
  return MergeSchemaOf(*SchemaWithV(yaml), "Widget", "example.com/v1");
}

TEST(MergeSchemaTest, GivesTheFieldsThatAnApplyClaims) {
  const struct {
    std::string name;
    std::string schema;
    std::string value;
    std::string want;
  } cases[] = {
      {"fields and maps",
       "{type: object, properties: {a: {type: string}, m: {type: object, additionalProperties: "
       "{type: object, properties: {b: {type: string}}}}}}",
       "{a: x, m: {k: {b: 'y'}}}", R"({"f:v":{"f:a":{},"f:m":{"f:k":{".":{},"f:b":{}}}}})"},
      {"an atomic map",
       "{type: object, properties: {a: {type: string}}, x-kubernetes-map-type: atomic}", "{a: x}",
       R"({"f:v":{}})"},
      {"a key with a default",
       "{type: array, items: {type: object, properties: {k: {type: string}, p: {type: string, "
       "default: TCP}, 'n': {type: integer}}, required: [k]}, x-kubernetes-list-type: map, "
       "x-kubernetes-list-map-keys: [k, p]}",
       "[{k: a, 'n': 1}]",
       R"({"f:v":{"k:{\"k\":\"a\",\"p\":\"TCP\"}":{".":{},"f:k":{},"f:n":{}}}})"},
      {"a set of doubles", "{type: array, items: {type: number}, x-kubernetes-list-type: set}",
       "[1.5, 2]", R"({"f:v":{"v:1.5":{},"v:2":{}}})"},
      {"preserved fields",
       "{type: object, properties: {a: {type: object, properties: {b: {type: string}}}}, "
       "x-kubernetes-preserve-unknown-fields: true}",
       "{a: {b: x}, z: {'y': {x: 1}, l: [{a: 1}], 'n': null}}",
       R"({"f:v":{"f:a":{"f:b":{}},"f:z":{".":{},"f:l":{},"f:n":{},"f:y":{".":{},"f:x":{}}}}})"},
      {"a value of no type", "{x-kubernetes-preserve-unknown-fields: true}", "{a: {}}",
       R"({"f:v":{"f:a":{}}})"},
      {"a null", "{type: object, properties: {a: {type: object, nullable: true}}}", "{a: null}",
       R"({"f:v":{"f:a":{}}})"},
      {"an embedded resource",
       "{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: "
       "true}",
       "{apiVersion: v1, kind: A, metadata: {finalizers: ['a/b'], labels: {a: b}}, spec: {a: 1}}",
       "{\"f:v\":{\"f:apiVersion\":{},\"f:kind\":{},\"f:metadata\":{\"f:finalizers\":{\"v:\\\"a/"
       "b\\\"\":{}},\"f:labels\":{\"f:a\":{}}},\"f:spec\":{\".\":{},\"f:a\":{}}}}"},
      {"an undeclared field", "{type: object, properties: {a: {type: string}}}", "{b: 1}",
       ".v.b: field not declared in schema"},
      {"a wrong type", "{type: object, properties: {a: {type: array, items: {type: string}}}}",
       "{a: [1]}", ".v.a[0]: expected string, got int64"},
      {"an unknown field in a free-form object", "{type: object}", "{b: 1}",
       R"({"f:v":{"f:b":{}}})"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const SharedSchema schema = MergeSchemaWithV(c.schema);
    const Json object = ObjectWithV(c.value);
    const absl::Status status = CheckFitsMergeSchema(*schema, object);
    EXPECT_EQ(status.ok() ? FieldsOf(*schema, object).ToFieldsV1() : std::string(status.message()),
              c.want);
  }
}

TEST(MergeSchemaTest, ReplacesADeducedValueWithOneOfAnotherType) {
  const SharedSchema schema = MergeSchemaWithV("{x-kubernetes-preserve-unknown-fields: true}");
  const Json before = ObjectWithV("{a: {b: 1}, c: {d: 1}}");
  Json merged = before;
  MergeFields(*schema, merged, ObjectWithV("{a: [1], c: {e: 2}}"));
  EXPECT_EQ(merged, ObjectWithV("{a: [1], c: {d: 1, e: 2}}"));
  const FieldChanges changes = CompareFields(*schema, before, merged);
  EXPECT_THAT(changes.set.Paths(), ::testing::ElementsAre(".v.a", ".v.c.e"));
  EXPECT_THAT(changes.removed.Paths(), ::testing::ElementsAre(".v.a.b"));
}

TEST(MergeSchemaTest, ClaimsNoDeeperThanManagedFieldsCanRecord) {
  const SharedSchema schema = MergeSchemaWithV("{x-kubernetes-preserve-unknown-fields: true}");
  std::string value = "1";
  for (size_t i = 0; i < 2 * FieldSet::kMaxDepth; ++i) value = absl::StrCat("{a: ", value, "}");
  const FieldSet fields = FieldsOf(*schema, ObjectWithV(value));
  EXPECT_EQ(FieldSet::FromFieldsV1(fields.ToFieldsV1()), fields);
}

}  // namespace
}  // namespace pinnace
