#include "libs/structural/definition/structure_checks.h"

#include <cstdint>
#include <memory>
#include <string>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include "libs/checks/checks.h"
#include "libs/structural/check.h"
#include "libs/structural/pattern.h"

namespace pinnace {
namespace {

bool IsOnlyType(const JSONSchemaProps& props, absl::string_view type) {
  JSONSchemaProps bare;
  bare.set_type(std::string(type));
  return props.type() == type && props.ByteSizeLong() == bare.ByteSizeLong();
}

// Whether `anyOf` is the one that OpenAPI needs for an int-or-string, which alone may name types.
bool HasIntOrStringAlternatives(const JSONSchemaProps& props) {
  return props.any_of_size() == 2 && IsOnlyType(props.any_of(0), "integer") &&
         IsOnlyType(props.any_of(1), "string");
}

bool RestrictsOnlyNames(JSONSchemaProps metadata) {
  metadata.mutable_properties()->erase("name");
  metadata.mutable_properties()->erase("generateName");
  metadata.clear_type();
  metadata.clear_default_();
  metadata.clear_example();
  metadata.clear_external_docs();
  return metadata.ByteSizeLong() == 0;
}

// Requires that `outer` specifies each field and item that the junctor `nested` restricts.
void CheckCompleteness(const JSONSchemaProps& nested, const FieldPath& nested_path,
                       const JSONSchemaProps* outer, const FieldPath& outer_path,
                       FieldErrors& errors) {
  if (outer == nullptr) {
    errors.Required(outer_path, "because it is defined in " + nested_path.ToString());
    return;
  }
  ForEachJunctor(nested, nested_path, [&](const JSONSchemaProps& inner, const FieldPath& path) {
    CheckCompleteness(inner, path, outer, outer_path, errors);
  });
  if (nested.items().has_schema()) {
    CheckCompleteness(nested.items().schema(), nested_path.Child("items"),
                      outer->items().has_schema() ? &outer->items().schema() : nullptr,
                      outer_path.Child("items"), errors);
  }
  for (const auto* property : SortedEntries(nested.properties())) {
    const std::string& name = property->first;
    CheckCompleteness(property->second, nested_path.Child("properties").Key(name),
                      FindPropertyProps(*outer, name), outer_path.Child("properties").Key(name),
                      errors);
  }
}

class StructureChecker {
 public:
  enum class Level { kRoot, kField, kItem };

  explicit StructureChecker(FieldErrors& errors) : errors_(errors) {}

  void Check(const JSONSchemaProps& props, Level level, const FieldPath& path) {
    if (props.items().has_schema()) {
      Check(props.items().schema(), Level::kItem, path.Child("items"));
    } else if (props.type() == "array") {
      errors_.Required(path.Child("items"), "must be specified");
    }
    for (const auto* property : SortedEntries(props.properties())) {
      Check(property->second, Level::kField, path.Child("properties").Key(property->first));
    }
    if (props.has_additional_properties() && level == Level::kRoot) {
      errors_.Forbidden(path.Child("additionalProperties"), "must not be used at the root");
    }
    if (props.additional_properties().has_schema()) {
      Check(props.additional_properties().schema(), Level::kField,
            path.Child("additionalProperties"));
    }
    CheckValueValidation(props, path);
    CheckType(props, level, path);
    CheckIntOrString(props, path);
    if (props.x_kubernetes_embedded_resource()) CheckEmbeddedResource(props, path);
    if (props.x_kubernetes_embedded_resource() || level == Level::kRoot) {
      CheckResourceMeta(props, level, path);
    }
  }

 private:
  void CheckType(const JSONSchemaProps& props, Level level, const FieldPath& path) {
    const bool needs_type =
        !props.x_kubernetes_int_or_string() && !props.x_kubernetes_preserve_unknown_fields();
    if (props.x_kubernetes_embedded_resource() && props.type() != "object") {
      RefuseSchemaType(props, path, "must be object if x-kubernetes-embedded-resource is true",
                       errors_);
    } else if (props.type().empty() && needs_type) {
      const absl::string_view beneath_root =
          level == Level::kItem ? "for specified array items" : "for specified object fields";
      const absl::string_view place = level == Level::kRoot ? "at the root" : beneath_root;
      errors_.Required(path.Child("type"), absl::StrCat("must not be empty ", place));
    }
    if (level == Level::kRoot && !props.type().empty() && props.type() != "object") {
      errors_.Invalid(path.Child("type"), props.type(), "must be object at the root");
    }
  }

  void CheckIntOrString(const JSONSchemaProps& props, const FieldPath& path) {
    constexpr char kDetail[] = "must be false if x-kubernetes-int-or-string is true";
    if (!props.x_kubernetes_int_or_string()) return;
    if (props.x_kubernetes_preserve_unknown_fields()) {
      errors_.InvalidLiteral(path.Child("x-kubernetes-preserve-unknown-fields"), "true", kDetail);
    }
    if (props.x_kubernetes_embedded_resource()) {
      errors_.InvalidLiteral(path.Child("x-kubernetes-embedded-resource"), "true", kDetail);
    }
  }

  void CheckEmbeddedResource(const JSONSchemaProps& props, const FieldPath& path) {
    if (props.has_additional_properties()) {
      errors_.Forbidden(path.Child("additionalProperties"),
                        "must not be used if x-kubernetes-embedded-resource is set");
    }
    if (props.properties().empty() && !props.x_kubernetes_preserve_unknown_fields()) {
      errors_.Required(path.Child("properties"),
                       "must not be empty if x-kubernetes-embedded-resource is true without "
                       "x-kubernetes-preserve-unknown-fields");
    }
  }

  void CheckResourceMeta(const JSONSchemaProps& props, Level level, const FieldPath& path) {
    const FieldPath properties = path.Child("properties");
    for (const std::string name : {"apiVersion", "kind", "metadata"}) {
      const JSONSchemaProps* property = FindPropertyProps(props, name);
      const absl::string_view type = name == "metadata" ? "object" : "string";
      if (property == nullptr || property->type() == type) continue;
      errors_.Invalid(properties.Key(name).Child("type"), property->type(),
                      absl::StrCat("must be ", type));
    }
    const JSONSchemaProps* metadata = FindPropertyProps(props, "metadata");
    if (level == Level::kRoot && metadata != nullptr && !RestrictsOnlyNames(*metadata)) {
      errors_.Forbidden(properties.Key("metadata"),
                        "must not specify anything other than name and generateName, but metadata "
                        "is implicitly specified");
    }
  }

  void CheckValueValidation(const JSONSchemaProps& props, const FieldPath& path) {
    CheckPattern(props, path);
    // The alternatives of an int-or-string stand in the schema, or in the first schema of allOf.
    const JSONSchemaProps* first = props.all_of().empty() ? nullptr : &props.all_of(0);
    ForEachJunctor(props, path, [&](const JSONSchemaProps& nested, const FieldPath& nested_path) {
      if (IsIntOrStringAlternative(nested, props)) return;
      CheckNested(nested, /*may_be_int_or_string=*/&nested == first, nested_path);
    });
  }

  static bool IsIntOrStringAlternative(const JSONSchemaProps& nested,
                                       const JSONSchemaProps& parent) {
    const bool is_in_any_of =
        parent.any_of_size() == 2 && (&nested == &parent.any_of(0) || &nested == &parent.any_of(1));
    return is_in_any_of && HasIntOrStringAlternatives(parent);
  }

  // Checks a schema that is in a junctor, at any depth.
  void CheckNested(const JSONSchemaProps& props, bool may_be_int_or_string, const FieldPath& path) {
    CheckPattern(props, path);
    ForEachJunctor(props, path, [&](const JSONSchemaProps& nested, const FieldPath& nested_path) {
      if (may_be_int_or_string && IsIntOrStringAlternative(nested, props)) return;
      CheckNested(nested, /*may_be_int_or_string=*/false, nested_path);
    });
    if (props.items().has_schema()) {
      CheckNested(props.items().schema(), /*may_be_int_or_string=*/false, path.Child("items"));
    }
    const FieldPath properties = path.Child("properties");
    for (const auto* property : SortedEntries(props.properties())) {
      const std::string& name = property->first;
      CheckNested(property->second, /*may_be_int_or_string=*/false, properties.Key(name));
      if (name == "metadata") {
        errors_.Forbidden(properties.Key(name), "must not be specified in a nested context");
      }
    }
    CheckHasNoStructure(props, path);
  }

  void CheckHasNoStructure(const JSONSchemaProps& props, const FieldPath& path) {
    const auto& additional = props.additional_properties();
    const struct {
      absl::string_view name;
      bool is_set;
      absl::string_view unset;
    } keywords[] = {
        {"additionalProperties", additional.allows() || additional.has_schema(), "undefined"},
        {"default", HasDefault(props), "undefined"},
        {"description", !props.description().empty(), "empty"},
        {"nullable", props.nullable(), "false"},
        {"title", !props.title().empty(), "empty"},
        {"type", !props.type().empty(), "empty"},
        {"x-kubernetes-embedded-resource", props.x_kubernetes_embedded_resource(), "false"},
        {"x-kubernetes-int-or-string", props.x_kubernetes_int_or_string(), "false"},
        {"x-kubernetes-list-map-keys", props.x_kubernetes_list_map_keys_size() > 0, "empty"},
        {"x-kubernetes-list-type", props.has_x_kubernetes_list_type(), "undefined"},
        {"x-kubernetes-map-type", props.has_x_kubernetes_map_type(), "undefined"},
        {"x-kubernetes-preserve-unknown-fields", props.x_kubernetes_preserve_unknown_fields(),
         "false"},
        {"x-kubernetes-validations", props.x_kubernetes_validations_size() > 0, "empty"}};
    for (const auto& keyword : keywords) {
      if (!keyword.is_set) continue;
      errors_.Forbidden(path.Child(keyword.name),
                        absl::StrCat("must be ", keyword.unset, " to be structural"));
    }
  }

  void CheckPattern(const JSONSchemaProps& props, const FieldPath& path) {
    if (props.pattern().empty() || instructions_ > kMaxPatternInstructions) return;
    const auto [entry, is_new] = patterns_.insert(SchemaPattern::Of(props.pattern()));
    const SchemaPattern& pattern = **entry;
    if (is_new) instructions_ += pattern.ProgramSize();
    if (pattern.IsTooLarge()) instructions_ += kMaxPatternInstructions + 1;
    if (instructions_ > kMaxPatternInstructions) {
      errors_.Invalid(path.Child("pattern"), pattern.text(),
                      "the schema's patterns are too large to compile; use smaller repetition "
                      "counts, and maxLength to bound a length");
    } else if (!pattern.Error().empty()) {
      errors_.Invalid(path.Child("pattern"), pattern.text(),
                      "must be a valid regular expression, but isn't: " + pattern.Error());
    }
  }

  FieldErrors& errors_;
  absl::flat_hash_set<std::shared_ptr<const SchemaPattern>> patterns_;
  int64_t instructions_ = 0;  // The size of `patterns_` when compiled.
};

}  // namespace

void CheckIsStructural(const JSONSchemaProps& root, const FieldPath& path, FieldErrors& errors) {
  StructureChecker(errors).Check(root, StructureChecker::Level::kRoot, path);
  // Kubernetes asks for completeness only of the root's junctors.
  ForEachJunctor(root, path, [&](const JSONSchemaProps& nested, const FieldPath& nested_path) {
    CheckCompleteness(nested, nested_path, &root, path, errors);
  });
}

}  // namespace pinnace
