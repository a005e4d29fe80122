#include "libs/structural/merge_schema.h"

#include <memory>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <boost/json.hpp>

#include "libs/codec/object_json.h"
#include "libs/object/field_errors.h"
#include "libs/schema/message_schema.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace {
namespace {

// Returns a pointer that does not own the schema, which is never freed.
SharedSchema ObjectMetaSchema() {
  return {SharedSchema(), &SchemaOf(*v1::ObjectMeta::descriptor())};
}

template <ValueType Type>
SharedSchema SharedScalar() {
  static const auto* const kScalar = new SharedSchema(Schema::Scalar(Type));
  return *kScalar;
}

ListType MergeListType(const StructuralSchema& schema) {
  switch (schema.list_type) {
    case StructuralSchema::ListType::kSet:
      return ListType::kSet;
    case StructuralSchema::ListType::kMap:
      return ListType::kMap;
    case StructuralSchema::ListType::kAtomic:
      break;
  }
  return ListType::kAtomic;
}

// `preserves` is whether a schema around this one preserves unknown fields. Server-side apply then
// takes unknown fields at any depth, although pruning may remove them afterwards.
SharedSchema ToMergeSchema(const StructuralSchema& schema, bool preserves);

SharedSchema ToMergeObject(const StructuralSchema& schema, Schema::ObjectOptions options,
                           bool preserves) {
  using Additional = StructuralSchema::Additional;
  const bool is_root = !options.api_version.empty();
  const bool is_resource = is_root || schema.embedded_resource;
  const bool is_free_form = preserves || (schema.properties.empty() && !is_resource);
  options.map_type = schema.atomic_map ? MapType::kAtomic : MapType::kGranular;
  if (schema.additional_properties != nullptr) {
    options.other_members = ToMergeSchema(*schema.additional_properties, preserves);
  } else if (schema.additional == Additional::kTrue ||
             (schema.additional == Additional::kUnset && is_free_form)) {
    options.other_members = Schema::Deduced();
  }

  const std::shared_ptr<Schema> object = Schema::Object(std::move(options));
  if (is_resource && !is_root) {
    object->AddField({.name = "apiVersion", .schema = SharedScalar<ValueType::kString>()});
    object->AddField({.name = "kind", .schema = SharedScalar<ValueType::kString>()});
  }
  if (is_resource) object->AddField({.name = "metadata", .schema = ObjectMetaSchema()});
  for (const auto& [name, property] : schema.properties) {
    if (is_resource && IsResourceMeta(name)) continue;
    FieldSchema field = {.name = name, .schema = ToMergeSchema(property, preserves)};
    // Only the default of a list's key matters to a merge, and a key is a scalar.
    if (property.default_value != nullptr && property.default_value->is_primitive()) {
      field.default_value = *property.default_value;
    }
    object->AddField(std::move(field));
  }
  return object;
}

SharedSchema ToMergeSchema(const StructuralSchema& schema, bool preserves) {
  preserves = preserves || schema.preserve_unknown_fields;
  if (schema.int_or_string) return SharedScalar<ValueType::kIntOrString>();
  switch (schema.type) {
    case SchemaType::kString:
      return SharedScalar<ValueType::kString>();
    case SchemaType::kInteger:
      return SharedScalar<ValueType::kInt64>();
    case SchemaType::kNumber:
      return SharedScalar<ValueType::kDouble>();
    case SchemaType::kBoolean:
      return SharedScalar<ValueType::kBool>();
    case SchemaType::kArray:
      return Schema::List(
          schema.items != nullptr ? ToMergeSchema(*schema.items, preserves) : Schema::Deduced(),
          MergeListType(schema), schema.list_map_keys);
    case SchemaType::kObject:
    case SchemaType::kAny:
      break;
  }
  return ToMergeObject(schema, {.takes_any_value = schema.type == SchemaType::kAny}, preserves);
}

absl::Status MisfitError(const FieldPath& path, absl::string_view problem) {
  return absl::InvalidArgumentError(absl::StrCat(".", path.ToString(), ": ", problem));
}

// Returns the type that `value` should have instead of its own, or an empty view if it fits.
absl::string_view ExpectedInstead(const Schema& schema, const Json& value) {
  switch (schema.type()) {
    case ValueType::kString:
      return value.is_string() ? "" : "string";
    case ValueType::kBool:
      return value.is_bool() ? "" : "boolean";
    case ValueType::kInt64:
    case ValueType::kDouble:
      return value.is_number() ? "" : "numeric (int or float)";
    case ValueType::kList:
      return value.is_array() ? "" : "list";
    case ValueType::kObject:
      return value.is_object() || schema.takes_any_value() ? "" : "map";
    default:
      return "";
  }
}

absl::Status CheckMetadataFits(const Json& value, const FieldPath& path) {
  v1::ObjectMeta metadata;
  std::vector<FieldProblem> problems;
  FromJson(value, metadata, &problems).IgnoreError();  // Each wrong value is among the problems.
  if (problems.empty()) return absl::OkStatus();
  const FieldProblem& first = problems.front();
  const bool is_unknown = first.type == FieldProblem::Type::kUnknownField;
  return MisfitError(path.Child(first.path),
                     is_unknown ? "field not declared in schema" : first.what);
}

absl::Status CheckFits(const Schema& schema, const Json& value, const FieldPath& path);

absl::Status CheckMembersFit(const Schema& schema, const boost::json::object& members,
                             const FieldPath& path) {
  for (const auto& member : members) {
    const absl::string_view name = View(member.key());
    const FieldSchema* field = schema.Find(name);
    if (field == nullptr && !schema.api_version().empty() && IsResourceMeta(name)) continue;
    const Schema* inner = field != nullptr ? field->schema.get() : schema.other_members();
    if (inner == nullptr) return MisfitError(path.Child(name), "field not declared in schema");
    absl::Status status = CheckFits(*inner, member.value(), path.Child(name));
    if (!status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status CheckFits(const Schema& schema, const Json& value, const FieldPath& path) {
  if (value.is_null() || &schema == Schema::Deduced().get()) return absl::OkStatus();
  if (const absl::string_view expected = ExpectedInstead(schema, value); !expected.empty()) {
    const absl::string_view found = View(boost::json::to_string(value.kind()));
    return MisfitError(path, absl::StrCat("expected ", expected, ", got ", found));
  }
  if (&schema == ObjectMetaSchema().get()) return CheckMetadataFits(value, path);
  if (schema.type() == ValueType::kObject && value.is_object()) {
    return CheckMembersFit(schema, value.get_object(), path);
  }
  if (schema.type() != ValueType::kList) return absl::OkStatus();
  int index = 0;
  for (const Json& item : value.get_array()) {
    absl::Status status = CheckFits(schema.items(), item, path.Index(index));
    if (!status.ok()) return status;
    ++index;
  }
  return absl::OkStatus();
}

}  // namespace

SharedSchema MergeSchemaOf(const StructuralSchema& root, std::string name,
                           std::string api_version) {
  return ToMergeObject(root, {.name = std::move(name), .api_version = std::move(api_version)},
                       root.preserve_unknown_fields);
}

absl::Status CheckFitsMergeSchema(const Schema& schema, const Json& configuration) {
  return CheckFits(schema, configuration, FieldPath(""));
}

}  // namespace pinnace
