// The expected values of the tables were recorded from Kubernetes 1.34.3.
#include "libs/structural/validate.h"

#include <string>
#include <vector>

#include <boost/json.hpp>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/structural/read.h"
#include "libs/structural/testing/schemas.h"

namespace pinnace {
namespace {

TEST(ValidateValueTest, JudgesANewObject) {
  const struct {
    std::string name;
    std::string schema;
    std::string value;
    std::vector<std::string> want;
  } cases[] = {
      {"a wrong type", "{type: integer}", "a", {"TypeInvalid v"}},
      {"a whole double as an integer", "{type: integer}", "2.0", {}},
      {"a fraction as an integer", "{type: integer}", "2.5", {"TypeInvalid v"}},
      {"a huge double as an integer", "{type: integer}", "1.0e+30", {"TypeInvalid v"}},
      {"past the range of int64", "{type: integer}", "9223372036854775808", {"TypeInvalid v"}},
      {"int32 overflows", "{type: integer, format: int32}", "2147483648", {}},
      {"int32 at its least", "{type: integer, format: int32}", "-2147483648", {}},
      {"a fraction as an int32", "{type: integer, format: int32}", "1.5", {"TypeInvalid v"}},
      {"a string as an int64", "{type: integer, format: int64}", "a", {"TypeInvalid v"}},
      {"a boolean as an int64", "{type: integer, format: int64}", "true", {"TypeInvalid v"}},
      {"float overflows", "{type: number, format: float}", "1.0e+39", {}},
      {"a boolean as a double", "{type: number, format: double}", "true", {"TypeInvalid v"}},
      {"a number as a date", "{type: string, format: date}", "1", {"TypeInvalid v"}},
      {"a list as a date", "{type: string, format: date}", "[]", {}},
      {"a list with an unknown format", "{type: string, format: zip}", "[]", {"TypeInvalid v"}},
      {"a format of another type", "{type: boolean, format: date}", "a", {"TypeInvalid v"}},
      {"a format on an int-or-string",
       "{x-kubernetes-int-or-string: true, format: date}",
       "a",
       {"TypeInvalid v"}},
      {"a boolean as an int-or-string",
       "{x-kubernetes-int-or-string: true}",
       "true",
       {"TypeInvalid v"}},
      {"a fraction as an int-or-string",
       "{x-kubernetes-int-or-string: true}",
       "1.5",
       {"TypeInvalid v"}},
      {"an int-or-string with anyOf",
       "{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}",
       "true",
       {"TypeInvalid v", "Invalid <nil>", "TypeInvalid v"}},
      {"a null item", "{type: array, items: {type: string}}", "[null]", {"TypeInvalid v[0]"}},
      {"a null outside an enum",
       "{type: string, nullable: true, enum: [a, null]}",
       "null",
       {"NotSupported v"}},
      {"outside an enum", "{type: string, enum: [a, b]}", "c", {"NotSupported v"}},
      {"a number outside an enum", "{type: integer, enum: [1, 2]}", "3", {"NotSupported v"}},
      {"a fraction against whole choices", "{type: number, enum: [1, 2]}", "1.5", {}},
      {"only the first fault of a string",
       "{type: string, maxLength: 2, pattern: '^a'}",
       "bbb",
       {"TooLong v"}},
      {"length in characters", "{type: string, maxLength: 2}", "'éé'", {}},
      {"too short", "{type: string, minLength: 2}", "a", {"Invalid v"}},
      {"a pattern", "{type: string, pattern: '^a'}", "b", {"Invalid v"}},
      {"an unanchored pattern", "{type: string, pattern: a}", "bab", {}},
      {"minimum", "{type: integer, minimum: 1}", "0", {"Invalid v"}},
      {"exclusive maximum",
       "{type: number, maximum: 1.5, exclusiveMaximum: true}",
       "1.5",
       {"Invalid v"}},
      {"a fractional minimum of an integer", "{type: integer, minimum: 1.5}", "1", {}},
      {"a fractional minimum of a whole number", "{type: number, minimum: 1.5}", "1", {}},
      {"a maximum past int32", "{type: integer, format: int32, maximum: 4294967296}", "1", {}},
      {"a large maximum", "{type: integer, maximum: 10000000}", "10000001", {"Invalid v"}},
      {"multipleOf", "{type: integer, multipleOf: 3}", "4", {"Invalid v"}},
      {"a fractional multipleOf", "{type: number, multipleOf: 0.1}", "0.3", {}},
      {"a whole multiple of a fraction", "{type: number, multipleOf: 0.5}", "2", {"Invalid v"}},
      {"not a multiple of a fraction", "{type: number, multipleOf: 0.5}", "0.7", {"Invalid v"}},
      {"a negative multipleOf", "{type: integer, multipleOf: -2}", "4", {"Invalid v"}},
      {"too many items",
       "{type: array, items: {type: integer}, maxItems: 1}",
       "[1, a]",
       {"TypeInvalid v[1]", "TooMany v"}},
      {"too few items", "{type: array, items: {type: integer}, minItems: 1}", "[]", {"Invalid v"}},
      {"too few properties",
       "{type: object, properties: {a: {type: integer}}, minProperties: 1, required: [a]}",
       "{}",
       {"Invalid v", "Required v.a"}},
      {"too many properties",
       "{type: object, additionalProperties: {type: integer}, maxProperties: 1}",
       "{a: 1, b: x}",
       {"TooMany v", "TypeInvalid v.b"}},
      {"no additional properties",
       "{type: object, additionalProperties: false}",
       "{a: 1}",
       {"Invalid v"}},
      {"anyOf",
       "{type: string, anyOf: [{pattern: '^a'}, {format: ipv4}]}",
       "c",
       {"Invalid <nil>", "TypeInvalid v"}},
      {"oneOf with none",
       "{type: object, properties: {a: {type: integer}, b: {type: integer}}, oneOf: [{required: "
       "[a]}, {required: [b]}]}",
       "{}",
       {"Invalid <nil>", "Required v.a"}},
      {"oneOf with two",
       "{type: object, properties: {a: {type: integer}, b: {type: integer}}, oneOf: [{required: "
       "[a]}, {required: [b]}]}",
       "{a: 1, b: 1}",
       {"Invalid <nil>"}},
      {"the closest alternative",
       "{type: object, properties: {a: {type: integer}, b: {type: integer}}, anyOf: [{required: "
       "[b]}, {properties: {a: {minimum: 2}}}]}",
       "{a: 1}",
       {"Invalid <nil>", "Invalid v.a"}},
      {"allOf",
       "{type: integer, allOf: [{minimum: 2}, {maximum: 5}]}",
       "1",
       {"Invalid v", "Invalid <nil>"}},
      {"not", "{type: string, not: {enum: [a]}}", "a", {"Invalid <nil>"}},
      {"a set",
       "{type: array, items: {type: string}, x-kubernetes-list-type: set}",
       "[a, a, b, a]",
       {"Duplicate v[1]"}},
      {"a set of numbers",
       "{type: array, items: {type: number}, x-kubernetes-list-type: set}",
       "[1, 1.0, 2.5, 2.5]",
       {"Duplicate v[3]"}},
      {"a set in a map",
       "{type: object, additionalProperties: {type: array, items: {type: array, items: {type: "
       "integer}}, x-kubernetes-list-type: set}}",
       "{a: [[1], [1]]}",
       {"Duplicate v[a][1]"}},
      {"a map list",
       "{type: array, items: {type: object, properties: {k: {type: string}, 'n': {type: integer, "
       "minimum: 5}}, required: [k]}, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: "
       "[k]}",
       "[{k: a}, {k: a, 'n': 5}, {k: a}]",
       {"Duplicate v[1]"}},
      {"a scalar in a map list",
       "{type: array, items: {type: object, properties: {k: {type: string}, 'n': {type: integer, "
       "minimum: 5}}, required: [k]}, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: "
       "[k]}",
       "[1]",
       {"TypeInvalid v[0]", "Invalid v[0]"}},
      {"two keys",
       "{type: array, items: {type: object, properties: {a: {type: integer}, b: {type: integer}}, "
       "required: [a, b]}, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a, b]}",
       "[{a: 1, b: 1}, {a: 1, b: 2}, {a: 1, b: 1}]",
       {"Duplicate v[2]"}},
      {"an empty resource",
       "{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: "
       "true}",
       "{}",
       {"Required v.apiVersion", "Required v.kind"}},
      {"a bad resource",
       "{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: "
       "true}",
       "{apiVersion: 'a/b/c', kind: 'a b', metadata: {name: 'a/b', namespace: A, labels: {'a b': "
       "c}}}",
       {"Invalid v.kind", "Invalid v.metadata.name", "Invalid v.metadata.namespace",
        "Invalid v.metadata.labels", "Invalid v.apiVersion"}},
      {"a good resource",
       "{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: "
       "true}",
       "{apiVersion: v1, kind: Pod, metadata: {finalizers: [a]}}",
       {}},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    FieldErrors errors;
    ValidateValue(ObjectWithV(c.value), nullptr, *SchemaWithV(c.schema), errors);
    EXPECT_THAT(ReasonsAndFields(errors), ::testing::UnorderedElementsAreArray(c.want));
  }
}

TEST(ValidateValueTest, SpeaksAsKubernetesDoes) {
  const struct {
    std::string schema;
    std::string value;
    std::string want;
  } cases[] = {
      {"{type: integer}", "a",
       R"(Invalid value: "string": v in body must be of type integer: "string")"},
      {"{type: boolean, format: date}", "a",
       R"(Invalid value: "a": v in body must be of type date: "a")"},
      {"{type: integer, enum: [1, 2]}", "3", R"(Unsupported value: 3: supported values: "1", "2")"},
      {"{type: string, pattern: '^a'}", "b", R"(Invalid value: "b": v in body should match '^a')"},
      {"{type: number, maximum: 1.5, exclusiveMaximum: true}", "1.5",
       "Invalid value: 1.5: v in body should be less than 1.5"},
      {"{type: array, items: {type: integer}, minItems: 1}", "[]",
       "Invalid value: 0: v in body should have at least 1 items"},
      {"{type: object, properties: {a: {type: integer}, b: {type: integer}}, oneOf: [{required: "
       "[a]}, {required: [b]}]}",
       "{a: 1, b: 1}",
       "Invalid value: \"\": \"v\" must validate one and only one schema (oneOf). Found 2 valid "
       "alternatives"},
      {"{type: array, items: {type: object, properties: {k: {type: string}, 'n': {type: integer, "
       "minimum: 5}}, required: [k]}, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: "
       "[k]}",
       "[{k: a}, {k: a, 'n': 5}, {k: a}]", R"(Duplicate value: {"k":"a"})"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.schema);
    FieldErrors errors;
    ValidateValue(ObjectWithV(c.value), nullptr, *SchemaWithV(c.schema), errors);
    ASSERT_EQ(errors.list().size(), 1);
    EXPECT_EQ(errors.list()[0].message, c.want);
  }
}

TEST(ValidateValueTest, RatchetsAnUpdate) {
  const struct {
    std::string name;
    std::string schema;
    std::string old;
    std::string value;
    std::vector<std::string> want;
  } cases[] = {
      {"an unchanged field",
       "{type: object, properties: {a: {type: integer, minimum: 5}, b: {type: integer}}}",
       "{a: 1, b: 1}",
       "{a: 1, b: 2}",
       {}},
      {"a changed field",
       "{type: object, properties: {a: {type: integer, minimum: 5}}}",
       "{a: 1}",
       "{a: 2}",
       {"Invalid v.a"}},
      {"required, in an unchanged object",
       "{type: object, properties: {a: {type: integer}, b: {type: integer}}, required: [a]}",
       "{b: 1}",
       "{b: 1}",
       {}},
      {"required, in a changed object",
       "{type: object, properties: {a: {type: integer}, b: {type: integer}}, required: [a]}",
       "{b: 1}",
       "{b: 2}",
       {"Required v.a"}},
      {"an unchanged list", "{type: array, items: {type: integer, minimum: 5}}", "[1]", "[1]", {}},
      {"a longer list",
       "{type: array, items: {type: integer, minimum: 5}}",
       "[1]",
       "[1, 6]",
       {"Invalid v[0]"}},
      {"a longer set",
       "{type: array, items: {type: integer, minimum: 5}, x-kubernetes-list-type: set}",
       "[1]",
       "[1, 6]",
       {"Invalid v[0]"}},
      {"a longer map list",
       "{type: array, items: {type: object, properties: {k: {type: string}, 'n': {type: integer, "
       "minimum: 5}}, required: [k]}, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: "
       "[k]}",
       "[{k: a, 'n': 1}]",
       "[{k: b}, {k: a, 'n': 1}]",
       {}},
      {"a reordered map list",
       "{type: array, items: {type: object, properties: {k: {type: string}, 'n': {type: integer, "
       "minimum: 5}}, required: [k]}, maxItems: 1, x-kubernetes-list-type: map, "
       "x-kubernetes-list-map-keys: [k]}",
       "[{k: a}, {k: b}]",
       "[{k: b}, {k: a}]",
       {}},
      {"preserved fields",
       "{type: object, maxProperties: 0, x-kubernetes-preserve-unknown-fields: true}",
       "{a: 1}",
       "{a: 1}",
       {"TooMany v"}},
      {"under allOf",
       "{type: object, properties: {a: {type: integer}, b: {type: integer}}, allOf: [{properties: "
       "{a: {minimum: 5}}}]}",
       "{a: 1, b: 1}",
       "{a: 1, b: 2}",
       {"Invalid v.a", "Invalid <nil>"}},
      {"under not",
       "{type: object, properties: {a: {type: integer}, b: {type: integer}}, not: {properties: {a: "
       "{minimum: 5}}}}",
       "{a: 1, b: 1}",
       "{a: 1, b: 2}",
       {}},
      {"an embedded resource",
       "{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: "
       "true}",
       "{kind: A}",
       "{kind: A}",
       {"Required v.apiVersion"}},
      {"old duplicates excuse new ones",
       "{type: array, items: {type: integer}, x-kubernetes-list-type: set}",
       "[1, 1]",
       "[2, 2]",
       {}},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    Json old = ObjectWithV(c.old);
    old.get_object()["other"] = 1;
    FieldErrors errors;
    ValidateValue(ObjectWithV(c.value), &old, *SchemaWithV(c.schema), errors);
    EXPECT_THAT(ReasonsAndFields(errors), ::testing::UnorderedElementsAreArray(c.want));
  }
}

TEST(ValidateValueTest, AcceptsAnIntegerUnderTheLargestMaximum) {
  FieldErrors errors;
  ValidateValue(ObjectWithV("1"), nullptr,
                *SchemaWithV("{type: integer, maximum: 9223372036854775807}"), errors);
  EXPECT_THAT(ReasonsAndFields(errors), ::testing::IsEmpty());
}

TEST(ValidateValueTest, FindsANewErrorBehindManyThatAreRatcheted) {
  const auto root =
      SchemaWithV("{type: object, additionalProperties: {type: array, items: {type: string}}}");
  Json old = ObjectWithV("{}");
  old.at("v").get_object()["a"] = boost::json::array(2 * FieldErrors::kMaxErrors, Json(1));
  Json object = old;
  object.at("v").get_object()["b"] = true;
  FieldErrors errors;
  ValidateValue(object, &old, *root, errors);
  EXPECT_THAT(ReasonsAndFields(errors), ::testing::ElementsAre("TypeInvalid v.b"));
}

TEST(ValidateValueTest, RefusesAValueThatNeedsTooMuchWork) {
  std::string choices = "0";
  for (int i = 1; i < 5000; ++i) choices += ", " + std::to_string(i);
  const auto root = SchemaWithV("{type: array, items: {type: integer, enum: [" + choices + "]}}");
  Json object = ObjectWithV("[]");
  object.at("v").get_array().resize(5000, Json(0));
  FieldErrors errors;
  ValidateValue(object, nullptr, *root, errors);
  EXPECT_THAT(ReasonsAndFields(errors), ::testing::ElementsAre("TooMany <nil>"));
}

TEST(ValidateStatusValueTest, LooksOnlyAtTheStatus) {
  const auto root = ReadStructuralSchema(PropsFromYaml(R"(
      type: object
      required: [spec]
      properties:
        status:
          {type: object, not: {required: [a]}, properties: {a: {type: integer, minimum: 5}}})"));
  FieldErrors errors;
  ValidateStatusValue(JsonFromYaml("{status: {a: 1}}"), JsonFromYaml("{}"), *root, errors);
  EXPECT_THAT(ReasonsAndFields(errors),
              ::testing::ElementsAre("Invalid status", "Invalid status.a"));
}

TEST(BlocksRulesTest, AMissingFieldDoesAndABrokenBoundDoesNot) {
  FieldErrors errors;
  errors.Invalid(FieldPath("a"), 0, "is too small");
  EXPECT_FALSE(BlocksRules(errors));
  errors.Required(FieldPath("b"));
  EXPECT_TRUE(BlocksRules(errors));
}

}  // namespace
}  // namespace pinnace
