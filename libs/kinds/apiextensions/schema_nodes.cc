#include "libs/kinds/apiextensions/schema_nodes.h"

#include <cmath>

#include <absl/algorithm/container.h>
#include <absl/status/statusor.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/object/encode.h"
#include "libs/structural/formats.h"
#include "libs/text/json.h"

namespace pinnace {
namespace {

using apiextensions::v1::JSONSchemaProps;
using RawJson = apiextensions::v1::JSON;

// Calls `visit` for `schema` and every schema below it, in no fixed order. It leaves out the
// keywords that a definition may not use.
template <typename Visit>
void ForEachSchema(const JSONSchemaProps& schema, const Visit& visit) {
  visit(schema);
  for (const auto& [name, property] : schema.properties()) ForEachSchema(property, visit);
  if (schema.items().has_schema()) ForEachSchema(schema.items().schema(), visit);
  if (schema.additional_properties().has_schema()) {
    ForEachSchema(schema.additional_properties().schema(), visit);
  }
  for (const auto* alternatives : {&schema.all_of(), &schema.any_of(), &schema.one_of()}) {
    for (const JSONSchemaProps& alternative : *alternatives) ForEachSchema(alternative, visit);
  }
  if (schema.has_not_()) ForEachSchema(schema.not_(), visit);
}

bool IsWellFormed(const RawJson& value) {
  return value.raw().empty() || IsValidJson(value.raw(), kMaxMessageDepth);
}

// Whether `text` is a word in quotes. Most enums are, and they need no parsing.
bool IsQuotedWord(absl::string_view text) {
  if (text.size() < 2 || text.front() != '"' || text.back() != '"') return false;
  return absl::c_all_of(text.substr(1, text.size() - 2), absl::ascii_isalnum);
}

// Null becomes empty text. Malformed text stays, for validation to refuse.
void CanonicalizeRawJson(RawJson& value) {
  if (value.raw().empty() || IsQuotedWord(value.raw()) || !IsWellFormed(value)) return;
  const absl::StatusOr<Json> parsed = ParseJson(value.raw());
  if (!parsed.ok()) return;
  value.set_raw(parsed->is_null() ? "" : WriteJson(*parsed, kCanonicalJson));
}

void CanonicalizeNode(JSONSchemaProps& node) {
  if (node.has_default_()) CanonicalizeRawJson(*node.mutable_default_());
  if (node.default_().raw().empty()) node.clear_default_();
  if (node.has_example()) CanonicalizeRawJson(*node.mutable_example());
  if (node.example().raw().empty()) node.clear_example();
  for (RawJson& value : *node.mutable_enum_()) CanonicalizeRawJson(value);
  if (!node.items().has_schema() && node.items().json_schemas().empty()) node.clear_items();
  if (node.additional_properties().has_schema()) {
    node.mutable_additional_properties()->set_allows(true);
  }
}

}  // namespace

void CanonicalizeSchema(JSONSchemaProps& schema) {
  // Every node that is visited is a part of `schema`, and never a default instance.
  ForEachSchema(schema, [](const JSONSchemaProps& node) {
    CanonicalizeNode(const_cast<JSONSchemaProps&>(node));
  });
}

bool ValidateSchemaIsJson(const JSONSchemaProps& schema, const FieldPath& path,
                          FieldErrors& errors) {
  bool values_are_json = true;
  bool bounds_are_finite = true;
  ForEachSchema(schema, [&](const JSONSchemaProps& node) {
    values_are_json = values_are_json && IsWellFormed(node.default_()) &&
                      IsWellFormed(node.example()) && absl::c_all_of(node.enum_(), IsWellFormed);
    bounds_are_finite = bounds_are_finite && std::isfinite(node.minimum()) &&
                        std::isfinite(node.maximum()) && std::isfinite(node.multiple_of());
  });
  if (!values_are_json) {
    errors.Invalid(path, absl::StrCat("every default, enum and example must be JSON of at most ",
                                      kMaxMessageDepth, " levels"));
  }
  if (!bounds_are_finite) {
    errors.Invalid(path, "every minimum, maximum and multipleOf must be finite");
  }
  return values_are_json && bounds_are_finite;
}

void AppendUnrecognizedFormats(const JSONSchemaProps& schema, std::vector<std::string>& formats) {
  ForEachSchema(schema, [&formats](const JSONSchemaProps& node) {
    if (node.format().empty() || node.type() != "string") return;
    if (FindFormatCheck(node.format()) == nullptr) formats.push_back(node.format());
  });
}

}  // namespace pinnace
