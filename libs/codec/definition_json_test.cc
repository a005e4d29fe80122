// Tests the codec on the one message that holds itself: the schema of a CustomResourceDefinition.

#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/codec/object_json.h"
#include "libs/object/encode.h"
#include "libs/object/nested_field.h"
#include "libs/object/wire.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"
#include "tests/support/status_matchers.h"

namespace pinnace {
namespace {

using apiextensions::v1::JSONSchemaProps;

// Returns `json` as it is after being read, sent as protobuf and written again.
std::string AfterRoundTrip(const std::string& json) {
  JSONSchemaProps sent;
  if (const absl::Status status = FromJson(ParseJson(json).value(), sent); !status.ok()) {
    return std::string(status.message());
  }
  JSONSchemaProps received;
  EXPECT_THAT(DecodeNormalized(Encode(sent), received), test::IsOk());
  std::string text;
  AppendJson(received, text);
  return text;
}

TEST(DefinitionJsonTest, KeepsEveryKindOfKeyword) {
  for (const char* json : {
           R"({"$schema":"a","$ref":""})",
           R"({"maximum":0,"minimum":-0.5,"maxLength":0,"minLength":-1,"multipleOf":1e+21})",
           R"({"maximum":9223372036854776000})",
           R"({"default":{"a":[1,null]},"enum":[null,"a",false],"example":0})",
           R"({"items":{}})",
           R"({"items":[{"type":"string"},{}]})",
           R"({"additionalProperties":true,"additionalItems":false})",
           R"({"additionalProperties":{"items":{"type":"string"}}})",
           R"({"dependencies":{"a":["b","c"],"d":{"id":"e"}}})",
           R"({"allOf":[{}],"not":{},"properties":{"":{},"a":{"nullable":true}}})",
           R"({"x-kubernetes-preserve-unknown-fields":false,"x-kubernetes-list-type":""})",
           R"({"x-kubernetes-validations":[{"rule":"","optionalOldSelf":false}]})",
       }) {
    EXPECT_EQ(AfterRoundTrip(json), json);
  }
}

TEST(DefinitionJsonTest, ReadsOddValuesAsKubernetesDoes) {
  EXPECT_EQ(AfterRoundTrip(R"({"default":null,"properties":{"a":null}})"),
            R"({"properties":{"a":{}}})");
  EXPECT_EQ(AfterRoundTrip(R"({"items":1})"), R"({"items":null})");
  EXPECT_THAT(AfterRoundTrip(R"({"additionalProperties":1})"),
              testing::HasSubstr("additionalProperties: expected a map, true or false"));
  EXPECT_THAT(AfterRoundTrip(R"({"items":{"type":1}})"),
              testing::HasSubstr("items.type: expected a string"));
}

TEST(DefinitionJsonTest, ReportsUnknownFieldsExceptInsideUnions) {
  const Json json =
      ParseJson(R"({"items":{"a":1},"additionalProperties":{"b":1},"properties":{"c":{"d":1}}})")
          .value();
  JSONSchemaProps schema;
  std::vector<FieldProblem> problems;
  ASSERT_THAT(FromJson(json, schema, &problems), test::IsOk());
  ASSERT_EQ(problems.size(), 1);
  EXPECT_EQ(problems[0].path, "properties.c.d");
}

std::string Nested(const std::string& open, const std::string& core, const std::string& close,
                   int levels) {
  std::string text;
  for (int i = 0; i < levels; ++i) text += open;
  text += core;
  for (int i = 0; i < levels; ++i) text += close;
  return text;
}

TEST(DefinitionJsonTest, WhatIsAcceptedAtTheLimitOfDepthCanBeReadAgain) {
  const struct {
    std::string open, close;
    int most_levels;
  } cases[] = {
      {R"({"not":)", "}", kMaxMessageDepth},
      {R"({"allOf":[)", "]}", kMaxMessageDepth},
      {R"({"items":)", "}", kMaxMessageDepth / 2},
      {R"({"properties":{"a":)", "}}", kMaxMessageDepth / 2},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.open);
    const std::string deepest = Nested(c.open, R"({"id":"a"})", c.close, c.most_levels);
    EXPECT_EQ(AfterRoundTrip(deepest), deepest);
    EXPECT_THAT(AfterRoundTrip(c.open + deepest + c.close),
                testing::HasSubstr("nested too deeply"));
  }
}

TEST(DefinitionJsonTest, ProtobufPastTheLimitOfDepthIsRefused) {
  for (const int levels : {kMaxMessageDepth + 1, 200'000}) {
    std::string bytes;
    std::vector<wire::NestedField> open;
    open.reserve(levels);
    for (int i = 0; i < levels; ++i) open.emplace_back(bytes, JSONSchemaProps::kNotFieldNumber);
    for (const wire::NestedField& field : open) field.Close();

    JSONSchemaProps schema;
    EXPECT_THAT(std::string(DecodeNormalized(bytes, schema).message()),
                testing::HasSubstr("nested too deeply"));
    EXPECT_FALSE(Decode(bytes, schema).ok());
  }
}

TEST(DefinitionJsonTest, ADeepValueInADeepSchemaCannotNestTheJsonPastItsLimit) {
  JSONSchemaProps root;
  JSONSchemaProps* schema = &root;
  for (int i = 0; i < 400; ++i) schema = schema->add_all_of();
  schema->mutable_example()->set_raw(Nested("[", "", "]", kMaxNesting - 200));
  EXPECT_THAT(WriteJson(ToJson(root)), testing::HasSubstr(R"({"example":null})"));
}

// client-go writes every field that is not a pointer, even if it is empty.
TEST(DefinitionJsonTest, EmptyFieldsOfProtobufAreDropped) {
  std::string bytes;
  wire::AppendBytes(bytes, JSONSchemaProps::kIdFieldNumber, "");
  wire::AppendVarint(bytes, JSONSchemaProps::kNullableFieldNumber, 0);
  std::string outer;
  wire::AppendBytes(outer, JSONSchemaProps::kNotFieldNumber, bytes);
  JSONSchemaProps schema;
  ASSERT_THAT(DecodeNormalized(outer + bytes, schema), test::IsOk());
  EXPECT_EQ(WriteJson(ToJson(schema)), R"({"not":{}})");
}

}  // namespace
}  // namespace pinnace
