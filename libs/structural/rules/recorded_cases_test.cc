// Replays the verdicts that were recorded from Kubernetes, without a server. The README of
// tests/data/cel describes the files.
#include <fstream>
#include <memory>
#include <set>
#include <string>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>
#include <gtest/gtest.h>

#include "libs/codec/object_json.h"
#include "libs/structural/check.h"
#include "libs/structural/defaults.h"
#include "libs/structural/prune.h"
#include "libs/structural/rules/rules.h"
#include "libs/structural/validate.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"

namespace pinnace {
namespace {

// Both of these spell a verdict as a line for each cause, or as "accepted".
std::string RecordedVerdict(const Json& verdict) {
  if (verdict.is_string()) return std::string(View(verdict.get_string()));
  std::set<std::string> causes;
  for (const Json& cause : verdict.as_array()) {
    causes.insert(absl::StrCat(StringMember(cause, "reason"), " ", StringMember(cause, "field"),
                               " ", StringMember(cause, "message")));
  }
  return absl::StrJoin(causes, "\n");
}

std::string VerdictOf(const FieldErrors& errors, absl::string_view prefix) {
  if (errors.empty()) return "accepted";
  std::set<std::string> causes;
  for (const FieldError& error : errors.list()) {
    absl::string_view field = absl::StripPrefix(error.field, "<nil>");
    if (!absl::ConsumePrefix(&field, prefix)) continue;
    const bool is_about_rule = absl::StrContains(field, "x-kubernetes-validations");
    const absl::string_view note =
        is_about_rule ? "" : absl::ClippedSubstr(error.message, error.message.rfind("note: "));
    causes.insert(absl::StrCat(error.reason, " ", absl::StripPrefix(field, "."), " ", note));
  }
  return absl::StrJoin(causes, "\n");
}

std::string MessagesOf(const FieldErrors& errors) {
  std::string text;
  for (const FieldError& error : errors.list()) absl::StrAppend(&text, error.message, "\n");
  return text;
}

class RecordedCase {
 public:
  explicit RecordedCase(const Json& recorded)
      : recorded_(recorded), is_root_(FindMember(recorded, "root") != nullptr) {}

  void Replay() {
    SCOPED_TRACE(StringMember(recorded_, "name"));
    const Json* trials = FindMember(recorded_, "trials");
    if (!Define() || trials == nullptr) return;
    const std::shared_ptr<const RuleSet> rules = RuleSet::Compile(schema_);
    for (const Json& trial : trials->as_array()) Try(trial, *rules);
  }

 private:
  // Returns whether the definition was accepted.
  bool Define() {
    Json schema = recorded_.at("schema");
    if (const Json* rule = FindMember(recorded_, "rule")) {
      schema.as_object()["x-kubernetes-validations"] = boost::json::array(1, *rule);
    }
    if (!is_root_) schema = {{"type", "object"}, {"properties", {{"case0", schema}}}};
    apiextensions::v1::JSONSchemaProps props;
    EXPECT_EQ(FromJson(schema, props), absl::OkStatus());
    FieldErrors errors;
    schema_ = CheckDefinitionSchema(props, {}, FieldPath("schema"), errors);
    EXPECT_EQ(VerdictOf(errors, is_root_ ? "schema" : "schema.properties[case0]"),
              RecordedVerdict(recorded_.at("definition")))
        << MessagesOf(errors);
    return errors.empty();
  }

  Json Probe(const Json& value) const {
    Json probe = {{"apiVersion", "cel.example.com/v1"},
                  {"kind", "Probe"},
                  {"metadata", {{"name", "probe-0123abcd"}}}};
    if (is_root_) {
      for (const auto& member : value.as_object()) probe.as_object()[member.key()] = member.value();
    } else {
      probe.as_object()["case0"] = value;
    }
    Prune(probe, *schema_);
    ApplyDefaults(probe, *schema_);
    return probe;
  }

  void Try(const Json& trial, const RuleSet& rules) const {
    const Json object = Probe(trial.at("object"));
    const bool is_update = FindMember(trial, "old") != nullptr;
    const Json stored = is_update ? Probe(trial.at("old")) : Json();
    const Json* old = is_update ? &stored : nullptr;
    FieldErrors errors;
    ValidateValue(object, old, *schema_, errors);
    rules.Validate(object, old, errors);
    EXPECT_EQ(VerdictOf(errors, is_root_ ? "" : "case0"), RecordedVerdict(trial.at("verdict")))
        << WriteJson(trial).substr(0, 300) << "\n"
        << MessagesOf(errors);
  }

  const Json& recorded_;
  const bool is_root_;
  std::shared_ptr<const StructuralSchema> schema_;
};

TEST(RecordedCasesTest, GetKubernetesVerdicts) {
  for (const char* name :
       {"cases", "more-cases", "operator-and-corner-cases", "ratcheting-cases"}) {
    std::ifstream file(absl::StrCat("tests/data/cel/", name, ".jsonl"));
    ASSERT_TRUE(file.is_open()) << name;
    for (std::string line; std::getline(file, line);) {
      RecordedCase(ParseJson(line).value()).Replay();
    }
  }
}

}  // namespace
}  // namespace pinnace
