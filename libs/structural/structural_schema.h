#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/text/json.h"

namespace pinnace {

class SchemaPattern;
struct SchemaProperty;
struct ValueValidation;

// The `type` of a schema. kAny stands for a schema that names none.
enum class SchemaType : uint8_t { kAny, kObject, kArray, kString, kInteger, kNumber, kBoolean };

// Returns the type as a schema spells it, such as "integer". The name of kAny is empty.
absl::string_view SchemaTypeName(SchemaType type);

// Whether `name` is one of the members that every resource has, whatever its schema says.
inline bool IsResourceMeta(absl::string_view name) {
  return name == "apiVersion" || name == "kind" || name == "metadata";
}

// One item of x-kubernetes-validations.
struct SchemaRule {
  std::string rule;
  std::string message;
  std::string message_expression;
  std::optional<std::string> reason;
  std::string field_path;
  std::optional<bool> optional_old_self;
};

// The openAPIV3Schema of a CustomResourceDefinition, without its descriptions, as a plain tree.
// read.h builds one.
//
//   const StructuralSchema* spec = root.Find("spec");
//   spec->Find("replicas")->validation().minimum  // 0
//
// A tree does not change once it is shared, so any thread may read it. Each node has one parent,
// and so its address identifies its place in the schema.
struct StructuralSchema {
  enum class ListType : uint8_t { kAtomic, kSet, kMap };
  // What `additionalProperties` is set to.
  enum class Additional : uint8_t { kUnset, kTrue, kFalse, kSchema };

  // Returns the schema of the property `name`, or null if there is no such property.
  const StructuralSchema* Find(absl::string_view name) const;
  // Returns the schema of an object's member `name`: that of the property, or else that of the
  // additional properties, or else null.
  const StructuralSchema* FindMemberSchema(absl::string_view name) const;
  // Returns the keywords that restrict the value, all unset if the schema has none.
  const ValueValidation& validation() const;

  SchemaType type = SchemaType::kAny;
  bool nullable = false;
  bool preserve_unknown_fields = false;    // x-kubernetes-preserve-unknown-fields
  bool embedded_resource = false;          // x-kubernetes-embedded-resource
  bool int_or_string = false;              // x-kubernetes-int-or-string
  bool atomic_map = false;                 // x-kubernetes-map-type: atomic
  ListType list_type = ListType::kAtomic;  // x-kubernetes-list-type
  Additional additional = Additional::kUnset;

  std::vector<SchemaProperty> properties;  // Sorted by name.
  std::vector<uint32_t> defaulted;  // The indexes of those of `properties` that have a default.
  // The schema of a map's values. It is set exactly if `additional` is kSchema.
  std::unique_ptr<const StructuralSchema> additional_properties;
  std::unique_ptr<const StructuralSchema> items;
  std::unique_ptr<const Json> default_value;
  std::shared_ptr<const ValueValidation> value_validation;  // Read it through validation().
  std::vector<std::string> list_map_keys;                   // x-kubernetes-list-map-keys
  std::vector<SchemaRule> rules;                            // x-kubernetes-validations
};

struct SchemaProperty {
  std::string name;
  StructuralSchema schema;
};

// The keywords of a schema that restrict a value and say nothing of its structure.
struct ValueValidation {
  std::string format;  // As written, even if it is not a format that Kubernetes knows.
  std::shared_ptr<const SchemaPattern> pattern;
  std::optional<double> minimum;
  std::optional<double> maximum;
  std::optional<double> multiple_of;
  bool exclusive_minimum = false;
  bool exclusive_maximum = false;
  std::optional<int64_t> min_length;
  std::optional<int64_t> max_length;
  std::optional<int64_t> min_items;
  std::optional<int64_t> max_items;
  std::optional<int64_t> min_properties;
  std::optional<int64_t> max_properties;
  std::vector<Json> enum_values;
  std::vector<std::string> required;

  std::vector<StructuralSchema> all_of;
  std::vector<StructuralSchema> any_of;
  std::vector<StructuralSchema> one_of;
  std::unique_ptr<const StructuralSchema> not_schema;
};

}  // namespace pinnace
