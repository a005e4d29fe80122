#include "libs/structural/rules/schema_types.h"

#include <algorithm>
#include <optional>
#include <string>

#include <absl/container/flat_hash_set.h>

#include "libs/cel/escaping.h"
#include "libs/cel/functions/cost.h"
#include "libs/structural/rules/resource_fields.h"

namespace pinnace {
namespace {

// The room inside the quotes or brackets of a value that fills a request.
constexpr uint64_t kContentBytes = kEstimatedRequestBytes - 2;
constexpr uint64_t kEmptyValueBytes = 2;  // "", [] or {}

uint64_t LimitOr(std::optional<int64_t> limit, uint64_t otherwise) {
  return limit ? static_cast<uint64_t>(std::max<int64_t>(*limit, 0)) : otherwise;
}

SchemaCelType Sized(cel::Type type, uint64_t max_size, uint64_t min_bytes) {
  type.max_size = max_size;
  return {type, min_bytes};
}

// maxLength counts characters, each of which may take four bytes.
uint64_t MaxStringBytes(const ValueValidation& validation) {
  return validation.max_length ? cel::Product(LimitOr(validation.max_length, 0), 4) : kContentBytes;
}

SchemaCelType TypeOfString(const ValueValidation& validation) {
  if (validation.format == "byte") {
    return Sized(cel::kBytesType, LimitOr(validation.max_length, kContentBytes), kEmptyValueBytes);
  }
  if (validation.format == "duration") return Sized(cel::kDurationType, 32, 3);
  if (validation.format == "date") return Sized(cel::kTimestampType, 12, 12);
  if (validation.format == "date-time") return Sized(cel::kTimestampType, 32, 21);
  if (validation.max_length || validation.enum_values.empty()) {
    return Sized(cel::kStringType, MaxStringBytes(validation), kEmptyValueBytes);
  }
  uint64_t longest = 0;
  for (const Json& choice : validation.enum_values) {
    if (choice.is_string()) longest = std::max<uint64_t>(longest, choice.get_string().size());
  }
  return Sized(cel::kStringType, longest, kEmptyValueBytes);
}

}  // namespace

const SchemaCelType* SchemaTypes::Find(const StructuralSchema& schema) {
  const auto known = known_.find(&schema);
  if (known != known_.end()) return known->second;
  const SchemaCelType* made = Make(schema);
  known_[&schema] = made;
  return made;
}

const SchemaCelType* SchemaTypes::Make(const StructuralSchema& schema) {
  const ValueValidation& validation = schema.validation();
  const auto keep = [this](const SchemaCelType& type) { return &types_.emplace_back(type); };
  if (schema.int_or_string) return keep(Sized(cel::kDynType, MaxStringBytes(validation), 1));
  switch (schema.type) {
    case SchemaType::kAny:
      return nullptr;
    case SchemaType::kBoolean:
      return keep({cel::kBoolType, 4});
    case SchemaType::kInteger:
      return keep({cel::kIntType, 1});
    case SchemaType::kNumber:
      return keep({cel::kDoubleType, 1});
    case SchemaType::kString:
      return keep(TypeOfString(validation));
    case SchemaType::kArray: {
      const SchemaCelType* item = schema.items == nullptr ? nullptr : Find(*schema.items);
      if (item == nullptr) return nullptr;
      const uint64_t items = LimitOr(validation.max_items, kContentBytes / (item->min_bytes + 1));
      return keep(Sized(cel::ListOf(item->type), items, kEmptyValueBytes));
    }
    case SchemaType::kObject:
      break;
  }
  if (schema.additional_properties == nullptr) return MakeObject(schema);
  const SchemaCelType* value = Find(*schema.additional_properties);
  if (value == nullptr) return nullptr;
  constexpr uint64_t kKeyBytes = 6;  // A key of two characters, its quotes, a colon and a comma.
  const uint64_t entries =
      LimitOr(validation.max_properties, kContentBytes / (value->min_bytes + kKeyBytes));
  return keep(Sized(cel::MapOf(cel::kStringType, value->type), entries, kEmptyValueBytes));
}

const SchemaCelType* SchemaTypes::MakeObject(const StructuralSchema& schema) {
  const absl::flat_hash_set<absl::string_view> required(schema.validation().required.begin(),
                                                        schema.validation().required.end());
  cel::Fields& fields = fields_.emplace_back();
  uint64_t min_bytes = kEmptyValueBytes;
  const auto add = [&](const SchemaProperty& property) {
    const SchemaCelType* field = Find(property.schema);
    if (field == nullptr) return;
    if (const std::optional<std::string> name = cel::EscapeName(property.name)) {
      fields[*name] = &field->type;
    }
    constexpr uint64_t kPunctuationBytes = 4;  // Two quotes, a colon and a comma.
    if (required.contains(property.name) && property.schema.default_value == nullptr) {
      min_bytes += property.name.size() + field->min_bytes + kPunctuationBytes;
    }
  };

  const bool has_resource_fields = IsResource(schema) && NeedsResourceFields(schema);
  for (const SchemaProperty& property : schema.properties) {
    if (!has_resource_fields || ResourceFields().Find(property.name) == nullptr) add(property);
  }
  if (has_resource_fields) std::ranges::for_each(ResourceFields().properties, add);
  const cel::Type object = {.kind = cel::Kind::kObject, .name = "object", .fields = &fields};
  return &types_.emplace_back(SchemaCelType{object, min_bytes});
}

}  // namespace pinnace
