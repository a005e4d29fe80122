// Checks that the codec and the rules of each kind give the same answers as Kubernetes 1.34.3. Each
// line of tests/data/verdicts.jsonl is a manifest, and what a dry run of its creation gave.

#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>

#include "libs/base/text.h"
#include "libs/catalog/kind_rules.h"
#include "libs/checks/checks.h"
#include "libs/codec/object_json.h"
#include "libs/kinds/built_in.h"
#include "libs/kinds/core/pod_admission.h"
#include "libs/object/encode.h"

namespace pinnace {
namespace {

// Returns the part of an accepted object that depends on the request alone.
Json ComparedPart(const Message& message) {
  boost::json::object object = ToJson(message).as_object();
  const auto keep_only = [&](const char* part, Choices keys) {
    boost::json::object kept;
    if (const Json* whole = object.if_contains(part)) {
      for (const auto& member : whole->as_object()) {
        if (IsOneOf(View(member.key()), keys)) kept[member.key()] = member.value();
      }
    }
    object.erase(part);
    if (!kept.empty()) object[part] = kept;
  };
  keep_only("metadata", {"name", "namespace", "labels", "annotations", "finalizers"});
  keep_only("status", {"capacity", "allocatable", "qosClass"});
  return object;
}

Json Refusal(int code, const char* reason, bool warned, const FieldErrors& errors = {}) {
  absl::btree_set<std::string> fields;
  for (const FieldError& error : errors.list()) fields.insert(error.field);
  return {{"code", code},
          {"reason", reason},
          {"warned", warned},
          {"fields", boost::json::array(fields.begin(), fields.end())}};
}

// Takes a manifest through the steps of a creation in the namespace "default", and returns the
// verdict in the form of verdicts.jsonl.
Json Judge(const Kind& kind, const Json& manifest) {
  const std::unique_ptr<Message> object = kind.NewMessage();
  std::vector<FieldProblem> unknown;
  if (StringMember(manifest, "apiVersion") != kind.ApiVersion() ||
      StringMember(manifest, "kind") != kind.name || !FromJson(manifest, *object, &unknown).ok()) {
    return Refusal(400, "BadRequest", /*warned=*/false);
  }
  const bool warned = !unknown.empty();
  Normalize(*object);
  v1::ObjectMeta& metadata = MutableMetadataOf(*object);
  if (kind.namespaced && !IsOneOf(metadata.namespace_(), {"", "default"})) {
    return Refusal(400, "BadRequest", warned);
  }
  metadata.set_namespace_(kind.namespaced ? "default" : "");
  const bool generated = metadata.name().empty() && !metadata.generate_name().empty();
  if (generated) metadata.set_name(metadata.generate_name() + "b2c4d");

  if (&kind == &kinds::kJob) metadata.set_uid("the-uid");

  const KindRules& rules = BuiltInRulesOf(kind);
  rules.SetDefaults(*object);
  if (auto* pod = dynamic_cast<v1::Pod*>(object.get())) {
    const auto priority_class = FindBuiltInPriorityClass(pod->spec().priority_class_name());
    if (!AdmitNewPod(*pod, /*toleration_seconds=*/300, priority_class).ok()) {
      return Refusal(403, "Forbidden", warned);
    }
  }
  rules.PrepareForCreate(*object);
  FieldErrors errors;
  rules.Validate(*object, errors);
  if (!errors.empty()) return Refusal(422, "Invalid", warned, errors);
  std::vector<std::string> warnings;
  rules.Warn(*object, warnings);
  if (generated) metadata.set_name(metadata.generate_name() + "<generated>");
  return {
      {"code", 201}, {"warned", warned || !warnings.empty()}, {"defaulted", ComparedPart(*object)}};
}

TEST(VerdictsTest, AgreeWithKubernetes) {
  std::ifstream lines("tests/data/verdicts.jsonl");
  int judged = 0;
  for (std::string line; std::getline(lines, line);) {
    const absl::StatusOr<Json> row = ParseJson(line);
    ASSERT_TRUE(row.ok()) << row.status();
    const Kind* kind = BuiltInCatalog().FindBySpelling(StringMember(*row, "kind"));
    const Json* manifest = FindMember(*row, "object");
    if (kind == nullptr || manifest == nullptr || FindMember(*row, "fieldValidation") != nullptr) {
      continue;
    }
    // Services need the registry's addresses, so tests/integration/test_services.py replays them.
    if (kind == &kinds::kService) continue;
    EXPECT_EQ(absl::StrReplaceAll(WriteJson(Judge(*kind, *manifest), kCanonicalJson),
                                  {{"the-uid", "\\u003cuid\\u003e"}}),
              WriteJson(row->at("verdict"), kCanonicalJson))
        << StringMember(*row, "name");
    ++judged;
  }
  EXPECT_GT(judged, 100) << "run this from the root of the repository";
}

}  // namespace
}  // namespace pinnace
