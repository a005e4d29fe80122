#include "libs/structural/structural_schema.h"

#include <algorithm>

namespace pinnace {

absl::string_view SchemaTypeName(SchemaType type) {
  switch (type) {
    case SchemaType::kObject:
      return "object";
    case SchemaType::kArray:
      return "array";
    case SchemaType::kString:
      return "string";
    case SchemaType::kInteger:
      return "integer";
    case SchemaType::kNumber:
      return "number";
    case SchemaType::kBoolean:
      return "boolean";
    case SchemaType::kAny:
      break;
  }
  return "";
}

const StructuralSchema* StructuralSchema::Find(absl::string_view name) const {
  const auto comes_before = [name](const SchemaProperty& property) { return property.name < name; };
  const auto found = std::partition_point(properties.begin(), properties.end(), comes_before);
  return found != properties.end() && found->name == name ? &found->schema : nullptr;
}

const StructuralSchema* StructuralSchema::FindMemberSchema(absl::string_view name) const {
  const StructuralSchema* property = Find(name);
  return property != nullptr ? property : additional_properties.get();
}

const ValueValidation& StructuralSchema::validation() const {
  static const auto* const kNone = new ValueValidation();
  return value_validation != nullptr ? *value_validation : *kNone;
}

}  // namespace pinnace
