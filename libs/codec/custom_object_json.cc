#include "libs/codec/custom_object_json.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/log.h"
#include "libs/object/errors.h"
#include "libs/object/wire.h"

namespace pinnace {
namespace {

// Whether a member of a custom object has a field of its own in the message.
bool HasOwnField(absl::string_view member) {
  return member == "apiVersion" || member == "kind" || member == "metadata" || member == "status";
}

bool NestsDeeperThan(const Json& value, int levels) {
  if (!value.is_structured()) return false;
  if (levels == 0) return true;
  if (value.is_array()) {
    return std::ranges::any_of(value.get_array(),
                               [&](const Json& item) { return NestsDeeperThan(item, levels - 1); });
  }
  return std::ranges::any_of(value.get_object(), [&](const auto& member) {
    return NestsDeeperThan(member.value(), levels - 1);
  });
}

absl::StatusOr<Json> ParseCustomField(absl::string_view field, absl::string_view text) {
  absl::StatusOr<Json> json = ParseJson(text);
  if (json.ok()) return json;
  return BadRequestError(absl::StrCat(field, " is not JSON: ", json.status().message()));
}

absl::StatusOr<Json> ParseCustomContent(absl::string_view text) {
  absl::StatusOr<Json> content = ParseCustomField("content", text.empty() ? "{}" : text);
  if (!content.ok()) return content;
  if (!content->is_object()) {
    return BadRequestError(R"(content must be a JSON object, such as {"spec": {}})");
  }
  for (const auto& member : content->get_object()) {
    if (!HasOwnField(View(member.key()))) continue;
    return BadRequestError(absl::StrCat("content must not hold \"", View(member.key()),
                                        "\", which has a field of its own"));
  }
  return content;
}

absl::StatusOr<Json> ParseCustomObject(const v1::CustomObject& object) {
  absl::StatusOr<Json> whole = ParseCustomContent(object.content());
  if (!whole.ok()) return whole;
  boost::json::object& members = whole->get_object();
  if (!object.status().empty()) {
    absl::StatusOr<Json> status = ParseCustomField("status", object.status());
    if (!status.ok()) return status;
    members["status"] = *std::move(status);
  }
  members["apiVersion"] = object.api_version();
  members["kind"] = object.kind();
  boost::json::object& names = members["metadata"].emplace_object();
  const v1::ObjectMeta& metadata = object.metadata();
  if (!metadata.name().empty()) names["name"] = metadata.name();
  if (!metadata.generate_name().empty()) names["generateName"] = metadata.generate_name();
  return whole;
}

}  // namespace

absl::Status CheckCustomNesting(const Json& json) {
  if (!NestsDeeperThan(json, kMaxCustomObjectNesting)) return absl::OkStatus();
  return BadRequestError(absl::StrCat("the object is nested more than ", kMaxCustomObjectNesting,
                                      " levels deep; keep such data in a string"));
}

absl::StatusOr<Json> ContentOf(const v1::CustomObject& object) {
  absl::StatusOr<Json> whole = ParseCustomObject(object);
  if (!whole.ok()) return whole;
  if (absl::Status status = CheckCustomNesting(*whole); !status.ok()) return status;
  return whole;
}

Json ContentOrDie(const v1::CustomObject& object) {
  absl::StatusOr<Json> whole = ParseCustomObject(object);
  if (!whole.ok()) Die(absl::StrCat("a custom object is damaged: ", whole.status().message()));
  return *std::move(whole);
}

void SetContent(const Json& whole, v1::CustomObject& object, JsonStyle style) {
  std::vector<const boost::json::key_value_pair*> members;
  for (const auto& member : whole.get_object()) {
    if (!HasOwnField(View(member.key()))) members.push_back(&member);
  }
  std::ranges::sort(members, {}, [](const auto* member) { return View(member->key()); });

  std::string content = "{";
  for (const auto* member : members) {
    if (member != members.front()) content += ',';
    AppendJsonString(View(member->key()), content);
    absl::StrAppend(&content, ":", WriteJson(member->value(), style));
  }
  content += '}';
  object.set_content(std::move(content));

  const Json* status = FindMember(whole, "status");
  object.set_status(status != nullptr ? WriteJson(*status, style) : "");
}

void AppendCustomJson(absl::string_view bytes,
                      absl::FunctionRef<void(absl::string_view)> append_metadata,
                      std::string& out) {
  using v1::CustomObject;
  out += R"({"apiVersion":)";
  AppendJsonString(wire::Bytes(bytes, {CustomObject::kApiVersionFieldNumber}), out);
  out += R"(,"kind":)";
  AppendJsonString(wire::Bytes(bytes, {CustomObject::kKindFieldNumber}), out);
  out += R"(,"metadata":)";
  append_metadata(wire::Bytes(bytes, {kMetadataField}));

  const absl::string_view content = wire::Bytes(bytes, {CustomObject::kContentFieldNumber});
  constexpr size_t kBraces = 2;
  if (content.size() > kBraces) {
    absl::StrAppend(&out, ",", content.substr(1, content.size() - kBraces));
  }
  const absl::string_view status = wire::Bytes(bytes, {CustomObject::kStatusFieldNumber});
  if (!status.empty()) absl::StrAppend(&out, R"(,"status":)", status);
  out += '}';
}

std::vector<FieldProblem> ReadCustomJson(const Json& json, v1::CustomObject& object) {
  if (!json.is_object()) {
    return {{.type = FieldProblem::Type::kWrongValue, .what = "expected an object"}};
  }
  object.set_api_version(std::string(StringMember(json, "apiVersion")));
  object.set_kind(std::string(StringMember(json, "kind")));
  SetContent(json, object);

  std::vector<FieldProblem> problems;
  const Json* metadata = FindMember(json, "metadata");
  if (metadata == nullptr || metadata->is_null()) return problems;
  FromJson(*metadata, *object.mutable_metadata(), &problems).IgnoreError();
  for (FieldProblem& problem : problems) {
    problem.path = absl::StrCat("metadata", problem.path.empty() ? "" : ".", problem.path);
  }
  return problems;
}

}  // namespace pinnace
