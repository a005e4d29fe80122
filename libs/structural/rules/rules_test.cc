#include "libs/structural/rules/rules.h"

#include <memory>
#include <string>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/structural/testing/schemas.h"

namespace pinnace {
namespace {

std::string FieldsAndMessages(const FieldErrors& errors) {
  std::vector<std::string> lines;
  for (const FieldError& error : errors.list()) lines.push_back(error.field + ": " + error.message);
  return absl::StrJoin(lines, "\n");
}

std::shared_ptr<const StructuralSchema> SchemaWithRule(absl::string_view keywords,
                                                       absl::string_view rule) {
  return SchemaWithV(absl::StrCat("{", keywords, ", x-kubernetes-validations: [{", rule, "}]}"));
}

TEST(RuleSetTest, IsEmptyWithoutRules) {
  EXPECT_TRUE(RuleSet::Compile(SchemaWithV("{type: array, items: {type: string}}"))->empty());
  EXPECT_FALSE(RuleSet::Compile(SchemaWithRule("type: boolean", "rule: self"))->empty());
}

TEST(RuleSetTest, SaysWhichRuleFailed) {
  const struct {
    const char *rule, *want;
  } cases[] = {
      {"rule: self.a > 1", R"(v: Invalid value: "object": failed rule: self.a > 1)"},
      {"rule: self.a > 1, message: too few, fieldPath: .a, reason: FieldValueForbidden",
       "v.a: Forbidden: too few"},
      {"rule: self.a > 1, messageExpression: \"'%d is too few'.format([self.a])\"",
       R"(v: Invalid value: "object": 0 is too few)"},
      {"rule: 1 / self.a > 1, message: too many",
       R"(v: Invalid value: "object": division by zero evaluating rule: too many)"},
      {"rule: self.a",
       R"(v: Invalid value: "object": rule compile error: must evaluate to a bool)"},
  };
  for (const auto& c : cases) {
    FieldErrors errors;
    RuleSet::Compile(SchemaWithRule("type: object, properties: {a: {type: integer}}", c.rule))
        ->Validate(ObjectWithV("{a: 0}"), nullptr, errors);
    EXPECT_EQ(FieldsAndMessages(errors), c.want);
  }
}

TEST(CheckRulesTest, SaysByHowMuchARuleIsTooCostly) {
  const std::shared_ptr<const StructuralSchema> root =
      SchemaWithRule("type: array, maxItems: 2000, items: {type: integer}",
                     "rule: 'self.all(a, self.all(b, a < b))'");
  FieldErrors errors;
  CheckRules(*root, FieldPath("schema"), errors);
  EXPECT_THAT(
      FieldsAndMessages(errors),
      ::testing::StartsWith("schema.properties[v].x-kubernetes-validations[0].rule: "
                            "Forbidden: estimated rule cost exceeds budget by factor of 2.4x"));
}

}  // namespace
}  // namespace pinnace
