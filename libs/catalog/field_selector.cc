#include "libs/catalog/field_selector.h"

#include <algorithm>

#include <absl/algorithm/container.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"
#include "libs/object/wire.h"
#include "libs/text/simple_path.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace {
namespace {

constexpr size_t kMaxQuotedBytes = 100;

std::vector<const SelectableField*> FieldsOf(const KindVersion& served) {
  static const SelectableField kName{"metadata.name",
                                     {kMetadataField, v1::ObjectMeta::kNameFieldNumber}};
  static const SelectableField kNamespace{"metadata.namespace",
                                          {kMetadataField, v1::ObjectMeta::kNamespaceFieldNumber}};
  std::vector<const SelectableField*> fields = {&kName, &kNamespace};
  for (const SelectableField& field : served.selectable_fields) fields.push_back(&field);
  return fields;
}

absl::Status Malformed(absl::string_view text) {
  return BadRequestError(absl::StrCat(
      "invalid field selector \"", absl::CEscape(Truncate(text, kMaxQuotedBytes)),
      R"(": write FIELD=VALUE or FIELD!=VALUE, separated by commas, with \ before any \ , or = in )"
      "a value"));
}

absl::Status Unsupported(const KindVersion& served, absl::string_view name) {
  std::vector<absl::string_view> supported;
  for (const SelectableField* field : FieldsOf(served)) supported.push_back(field->name);
  return BadRequestError(absl::StrCat(
      "field label not supported: ", absl::CEscape(Truncate(name, kMaxQuotedBytes)), "; ",
      served.kind.plural, " can be selected by ", absl::StrJoin(supported, ", ")));
}

// Takes a value from the front of `rest`, and the comma after it. Returns nothing if the value is
// wrongly escaped.
std::optional<std::string> TakeValue(absl::string_view& rest) {
  std::string value;
  while (!rest.empty() && !absl::ConsumePrefix(&rest, ",")) {
    const bool escaped = absl::ConsumePrefix(&rest, "\\");
    if (rest.empty()) return std::nullopt;
    const bool needs_escape = absl::StrContains("\\,=", rest.front());
    if (escaped != needs_escape) return std::nullopt;
    value += rest.front();
    rest.remove_prefix(1);
  }
  return value;
}

// Reads the fields of a custom object, and parses each of its two parts at most once.
class CustomFields {
 public:
  explicit CustomFields(const Object& object) : object_(object) {}

  // Whether the field, such as "spec.size", is spelled `text`. An absent field is spelled as "".
  bool Has(absl::string_view name, absl::string_view text) {
    const bool is_in_status = absl::ConsumePrefix(&name, "status.");
    std::optional<Json>& part = is_in_status ? status_ : content_;
    if (!part) {
      part =
          ParseJson(is_in_status ? object_.status_bytes() : object_.spec_bytes()).value_or(Json());
    }
    const Json* value = FindAtSimplePath(*part, name);
    if (value == nullptr || value->is_null()) return text.empty();
    return value->is_string() ? text == View(value->get_string()) : text == WriteJson(*value);
  }

 private:
  const Object& object_;
  std::optional<Json> content_;
  std::optional<Json> status_;
};

bool HasValue(const Object& object, const SelectableField& field, absl::string_view value) {
  const wire::Field stored = wire::Find(object.bytes(), field.path);
  switch (field.type) {
    case SelectableField::Type::kBool:
      return value == (stored.varint != 0 ? "true" : "false");
    case SelectableField::Type::kInteger:
      return value == absl::AlphaNum(static_cast<int64_t>(stored.varint)).Piece();
    case SelectableField::Type::kString:
    case SelectableField::Type::kJson:
      break;
  }
  return value == stored.bytes;
}

}  // namespace

absl::StatusOr<FieldSelector> FieldSelector::Parse(const KindVersion& served,
                                                   absl::string_view text) {
  FieldSelector selector;
  if (text.empty()) return selector;
  const std::vector<const SelectableField*> fields = FieldsOf(served);
  for (absl::string_view rest = text; !rest.empty();) {
    if (absl::ConsumePrefix(&rest, ",")) continue;
    const absl::string_view name = rest.substr(0, rest.find_first_of("!=,"));
    rest.remove_prefix(name.size());
    const bool equal = absl::ConsumePrefix(&rest, "==") || absl::ConsumePrefix(&rest, "=");
    if (!equal && !absl::ConsumePrefix(&rest, "!=")) return Malformed(text);
    std::optional<std::string> value = TakeValue(rest);
    if (!value) return Malformed(text);

    const auto field = absl::c_find_if(
        fields, [&](const SelectableField* candidate) { return candidate->name == name; });
    if (field == fields.end()) {
      return Unsupported(served, name);
    }
    selector.terms_.push_back({*field, equal, *std::move(value)});
  }
  return selector;
}

bool FieldSelector::Matches(const Object& object) const {
  CustomFields custom(object);
  return absl::c_all_of(terms_, [&](const Term& term) {
    const bool has_value = term.field->type == SelectableField::Type::kJson
                               ? custom.Has(term.field->name, term.value)
                               : HasValue(object, *term.field, term.value);
    return has_value == term.equal;
  });
}

bool FieldSelector::ReadsCustomContent() const {
  return absl::c_any_of(
      terms_, [](const Term& term) { return term.field->type == SelectableField::Type::kJson; });
}

std::optional<absl::string_view> FieldSelector::RequiredValue(absl::string_view field) const {
  for (const Term& term : terms_) {
    if (term.equal && term.field->name == field) return term.value;
  }
  return std::nullopt;
}

}  // namespace pinnace
