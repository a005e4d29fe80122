#include "libs/structural/rules/schema_view.h"

#include <optional>
#include <string>

#include <absl/strings/match.h>

#include "libs/cel/compare.h"
#include "libs/cel/escaping.h"
#include "libs/cel/json_view.h"
#include "libs/structural/rules/formatted_strings.h"
#include "libs/structural/rules/list_view.h"
#include "libs/structural/rules/resource_fields.h"

namespace pinnace {
namespace {

cel::Value ViewMember(const Json& json, const StructuralSchema& schema, cel::Context& context) {
  return ViewThroughSchema(json, schema, schema.embedded_resource, context);
}

// An object with properties, or a map.
class ObjectView final : public cel::Map {
 public:
  ObjectView(const boost::json::object& members, const StructuralSchema& schema, bool is_resource)
      : members_(members),
        schema_(schema),
        has_resource_fields_(is_resource && NeedsResourceFields(schema)),
        has_properties_(is_resource || !schema.properties.empty()) {}

  size_t size() const override { return members_.size(); }
  bool IsZero() const override { return false; }

  cel::Value KeyAt(size_t index, cel::Context& context) const override {
    const absl::string_view name = View(members_.begin()[index].key());
    if (!has_properties_) return cel::Value::String(name);
    return context.NewString(cel::EscapeName(name).value_or(std::string(name)));
  }

  std::optional<cel::Value> Find(cel::Value key, cel::Context& context) const override {
    if (!key.is(cel::Kind::kString)) return cel::NoSuchOverload();
    const bool is_escaped = has_properties_ && absl::StrContains(key.text(), "__");
    if (is_escaped) return FindByName(cel::UnescapeName(key.text()), context);
    return FindByName(key.text(), context);
  }

  cel::Value Equals(cel::Value other, cel::Context& context) const override {
    if (!other.is(cel::Kind::kMap)) return cel::NoSuchOverload();
    const auto* view = dynamic_cast<const ObjectView*>(&other.map());
    if (view == nullptr || view->size() != size()) return Map::Equals(other, context);
    for (const auto& member : members_) {
      const cel::Value equal = EqualMembers(View(member.key()), member.value(), *view, context);
      if (!equal.is_true()) return equal;
    }
    return cel::Value::Bool(true);
  }

 private:
  const StructuralSchema* FindSchema(absl::string_view name) const {
    if (!has_properties_) return schema_.additional_properties.get();
    const StructuralSchema* field = has_resource_fields_ ? ResourceFields().Find(name) : nullptr;
    return field == nullptr ? schema_.Find(name) : field;
  }

  std::optional<cel::Value> FindByName(absl::string_view name, cel::Context& context) const {
    const Json* member = members_.if_contains({name.data(), name.size()});
    if (member == nullptr || (has_properties_ && member->is_null())) return std::nullopt;
    const StructuralSchema* schema = FindSchema(name);
    if (schema == nullptr) return std::nullopt;
    return ViewMember(*member, *schema, context);
  }

  // A member that the schema does not describe counts only if both objects have it.
  cel::Value EqualMembers(absl::string_view name, const Json& member, const ObjectView& other,
                          cel::Context& context) const {
    if (!context.Work(1 + name.size() / cel::kBytesPerWork)) return cel::Context::Stopped();
    if (FindSchema(name) == nullptr) {
      const Json* theirs = other.members_.if_contains({name.data(), name.size()});
      if (theirs == nullptr) return cel::Value::Bool(true);
      return cel::Equal(cel::ViewJson(member, context), cel::ViewJson(*theirs, context), context);
    }
    const std::optional<cel::Value> mine = FindByName(name, context);
    const std::optional<cel::Value> theirs = other.FindByName(name, context);
    if (!mine || !theirs) return cel::Value::Bool(!mine && !theirs);
    return cel::Equal(*mine, *theirs, context);
  }

  const boost::json::object& members_;
  const StructuralSchema& schema_;
  const bool has_resource_fields_;
  const bool has_properties_;
};

bool FitsSchema(const Json& json, const StructuralSchema& schema) {
  if (json.is_null()) return schema.nullable;
  if (schema.int_or_string) return json.is_int64() || json.is_string();
  switch (schema.type) {
    case SchemaType::kAny:
      return schema.preserve_unknown_fields;
    case SchemaType::kObject:
      return json.is_object();
    case SchemaType::kArray:
      return json.is_array() && schema.items != nullptr;
    case SchemaType::kString:
      return json.is_string();
    case SchemaType::kInteger:
      return json.is_int64();
    case SchemaType::kNumber:
      return json.is_number();
    case SchemaType::kBoolean:
      return json.is_bool();
  }
  return false;
}

}  // namespace

cel::Value ViewThroughSchema(const Json& json, const StructuralSchema& schema, bool is_resource,
                             cel::Context& context) {
  if (!FitsSchema(json, schema)) {
    return cel::Value::Error("invalid data, which does not have the type that the schema gives it");
  }
  if (json.is_null() || schema.int_or_string) return cel::ViewJson(json, context);
  switch (schema.type) {
    case SchemaType::kObject:
      return cel::Value::Of(context.New<ObjectView>(json.get_object(), schema, is_resource));
    case SchemaType::kArray:
      return ViewList(json.get_array(), schema, context);
    case SchemaType::kString:
      return ViewFormattedString(View(json.get_string()), schema.validation().format, context);
    case SchemaType::kNumber:
      return cel::Value::Double(json.to_number<double>());
    default:
      return cel::ViewJson(json, context);
  }
}

}  // namespace pinnace
