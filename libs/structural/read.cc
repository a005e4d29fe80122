#include "libs/structural/read.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "libs/checks/checks.h"
#include "libs/structural/pattern.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"

namespace pinnace {
namespace {

using apiextensions::v1::JSONSchemaProps;

SchemaType ReadType(absl::string_view name) {
  for (const SchemaType type : {SchemaType::kString, SchemaType::kObject, SchemaType::kArray,
                                SchemaType::kInteger, SchemaType::kBoolean, SchemaType::kNumber}) {
    if (name == SchemaTypeName(type)) return type;
  }
  return SchemaType::kAny;
}

StructuralSchema::ListType ReadListType(absl::string_view name) {
  if (name == "map") return StructuralSchema::ListType::kMap;
  if (name == "set") return StructuralSchema::ListType::kSet;
  return StructuralSchema::ListType::kAtomic;
}

// Returns null for a text that is not JSON.
Json ReadRawJson(const apiextensions::v1::JSON& json) {
  return ParseJson(json.raw()).value_or(Json());
}

SchemaRule ReadRule(const apiextensions::v1::ValidationRule& source) {
  SchemaRule rule = {.rule = source.rule(),
                     .message = source.message(),
                     .message_expression = source.message_expression(),
                     .field_path = source.field_path()};
  if (source.has_reason()) rule.reason = source.reason();
  if (source.has_optional_old_self()) rule.optional_old_self = source.optional_old_self();
  return rule;
}

bool HasBounds(const JSONSchemaProps& props) {
  return props.has_minimum() || props.has_maximum() || props.has_multiple_of() ||
         props.has_min_length() || props.has_max_length() || props.has_min_items() ||
         props.has_max_items() || props.has_min_properties() || props.has_max_properties();
}

void ReadBounds(const JSONSchemaProps& props, ValueValidation& validation) {
  if (props.has_minimum()) validation.minimum = props.minimum();
  if (props.has_maximum()) validation.maximum = props.maximum();
  if (props.has_multiple_of()) validation.multiple_of = props.multiple_of();
  validation.exclusive_minimum = props.exclusive_minimum();
  validation.exclusive_maximum = props.exclusive_maximum();
  if (props.has_min_length()) validation.min_length = props.min_length();
  if (props.has_max_length()) validation.max_length = props.max_length();
  if (props.has_min_items()) validation.min_items = props.min_items();
  if (props.has_max_items()) validation.max_items = props.max_items();
  if (props.has_min_properties()) validation.min_properties = props.min_properties();
  if (props.has_max_properties()) validation.max_properties = props.max_properties();
}

class StructuralReader {
 public:
  StructuralSchema Read(const JSONSchemaProps& props) {
    StructuralSchema schema = {
        .type = ReadType(props.type()),
        .nullable = props.nullable(),
        .preserve_unknown_fields = props.x_kubernetes_preserve_unknown_fields(),
        .embedded_resource = props.x_kubernetes_embedded_resource(),
        .int_or_string = props.x_kubernetes_int_or_string(),
        .atomic_map = props.x_kubernetes_map_type() == "atomic",
        .list_type = ReadListType(props.x_kubernetes_list_type())};
    ReadChildren(props, schema);
    if (props.has_default_()) {
      Json value = ReadRawJson(props.default_());
      if (!value.is_null()) schema.default_value = std::make_unique<const Json>(std::move(value));
    }
    schema.value_validation = ReadValidation(props);
    const Repeated<std::string>& keys = props.x_kubernetes_list_map_keys();
    schema.list_map_keys.assign(keys.begin(), keys.end());
    schema.rules.reserve(props.x_kubernetes_validations_size());
    for (const auto& rule : props.x_kubernetes_validations()) {
      schema.rules.push_back(ReadRule(rule));
    }
    return schema;
  }

 private:
  std::unique_ptr<const StructuralSchema> ReadOne(const JSONSchemaProps& props) {
    return std::make_unique<const StructuralSchema>(Read(props));
  }

  std::vector<StructuralSchema> ReadAll(const Repeated<JSONSchemaProps>& list) {
    std::vector<StructuralSchema> schemas;
    schemas.reserve(list.size());
    for (const JSONSchemaProps& props : list) schemas.push_back(Read(props));
    return schemas;
  }

  void ReadChildren(const JSONSchemaProps& props, StructuralSchema& schema) {
    using Additional = StructuralSchema::Additional;
    schema.properties.reserve(props.properties().size());
    for (const auto* property : SortedEntries(props.properties())) {
      const auto index = static_cast<uint32_t>(schema.properties.size());
      schema.properties.push_back({property->first, Read(property->second)});
      if (schema.properties.back().schema.default_value != nullptr) {
        schema.defaulted.push_back(index);
      }
    }
    if (props.items().has_schema()) schema.items = ReadOne(props.items().schema());
    if (!props.has_additional_properties()) return;
    const auto& additional = props.additional_properties();
    if (additional.has_schema()) {
      schema.additional = Additional::kSchema;
      schema.additional_properties = ReadOne(additional.schema());
    } else {
      schema.additional = additional.allows() ? Additional::kTrue : Additional::kFalse;
    }
  }

  std::shared_ptr<const ValueValidation> ReadValidation(const JSONSchemaProps& props) {
    const bool has_junctors = props.all_of_size() > 0 || props.any_of_size() > 0 ||
                              props.one_of_size() > 0 || props.has_not_();
    const bool has_more_than_format = has_junctors || HasBounds(props) ||
                                      !props.pattern().empty() || props.enum__size() > 0 ||
                                      props.required_size() > 0;
    if (!has_more_than_format) return OnlyFormat(props.format());

    auto validation = std::make_shared<ValueValidation>();
    validation->format = props.format();
    if (!props.pattern().empty()) validation->pattern = SchemaPattern::Of(props.pattern());
    ReadBounds(props, *validation);
    validation->enum_values.reserve(props.enum__size());
    for (const auto& value : props.enum_()) validation->enum_values.push_back(ReadRawJson(value));
    validation->required.assign(props.required().begin(), props.required().end());
    validation->all_of = ReadAll(props.all_of());
    validation->any_of = ReadAll(props.any_of());
    validation->one_of = ReadAll(props.one_of());
    if (props.has_not_()) validation->not_schema = ReadOne(props.not_());
    return validation;
  }

  // Most integers have a format and no other keyword, so such nodes share their validation.
  std::shared_ptr<const ValueValidation> OnlyFormat(const std::string& format) {
    if (format.empty()) return nullptr;
    std::shared_ptr<const ValueValidation>& shared = only_format_[format];
    if (shared == nullptr) {
      shared = std::make_shared<const ValueValidation>(ValueValidation{.format = format});
    }
    return shared;
  }

  absl::flat_hash_map<std::string, std::shared_ptr<const ValueValidation>> only_format_;
};

}  // namespace

std::shared_ptr<const StructuralSchema> ReadStructuralSchema(const JSONSchemaProps& props) {
  return std::make_shared<const StructuralSchema>(StructuralReader().Read(props));
}

}  // namespace pinnace
