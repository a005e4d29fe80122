#include "libs/structural/definition/keyword_checks.h"

#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/base/text.h"
#include "libs/checks/checks.h"
#include "libs/structural/check.h"
#include "libs/structural/structural_schema.h"
#include "libs/text/json.h"

namespace pinnace {
namespace {

constexpr char kListTypeKeyword[] = "x-kubernetes-list-type";
constexpr char kListKeysKeyword[] = "x-kubernetes-list-map-keys";
constexpr char kMapTypeKeyword[] = "x-kubernetes-map-type";

// Where a schema stands with regard to the apiVersion, kind and metadata of a resource.
struct SchemaPlace {
  bool is_root = false;
  bool in_resource_meta = false;
  absl::string_view no_defaults;  // Why no default may be set here, or empty if one may.
};

void CheckIsJson(const apiextensions::v1::JSON& json, const FieldPath& path, FieldErrors& errors) {
  if (json.raw().empty() || IsValidJson(json.raw(), kMaxSchemaValueNesting)) return;
  errors.Invalid(path, json.raw(),
                 absl::StrCat("must be JSON, nested at most ", kMaxSchemaValueNesting, " deep"));
}

void CheckUnsupportedKeywords(const JSONSchemaProps& props, const FieldPath& path,
                              FieldErrors& errors) {
  const std::pair<absl::string_view, bool> keywords[] = {
      {"id", !props.id().empty()},
      {"additionalItems", props.has_additional_items()},
      {"patternProperties", !props.pattern_properties().empty()},
      {"definitions", !props.definitions().empty()},
      {"dependencies", !props.dependencies().empty()},
      {"$ref", props.has_ref()}};
  for (const auto& [name, is_set] : keywords) {
    if (is_set) errors.Forbidden(path.Child(name), absl::StrCat(name, " is not supported"));
  }
  if (!props.type().empty()) {
    ValidateChoice(props.type(), {"array", "boolean", "integer", "number", "object", "string"},
                   path.Child("type"), errors);
  }
  if (props.type() == "null") {
    errors.Forbidden(path.Child("type"),
                     "type cannot be set to null, use nullable as an alternative");
  }
  if (!props.items().json_schemas().empty()) {
    errors.Forbidden(path.Child("items"), "items must be a schema object and not an array");
  }
  if (props.unique_items()) {
    errors.Forbidden(path.Child("uniqueItems"),
                     "uniqueItems cannot be set to true; use x-kubernetes-list-type: set");
  }
  const auto& additional = props.additional_properties();
  const bool restricts_others =
      props.has_additional_properties() && (additional.has_schema() || !additional.allows());
  if (restricts_others && !props.properties().empty()) {
    errors.Forbidden(path.Child("additionalProperties"),
                     "additionalProperties and properties are mutual exclusive");
  }
  if (props.has_x_kubernetes_preserve_unknown_fields() &&
      !props.x_kubernetes_preserve_unknown_fields()) {
    errors.InvalidLiteral(path.Child("x-kubernetes-preserve-unknown-fields"), "false",
                          "must be true or undefined");
  }
}

void CheckMapTypeKeyword(const JSONSchemaProps& props, const FieldPath& path, FieldErrors& errors) {
  if (!props.has_x_kubernetes_map_type()) return;
  if (props.type() != "object") {
    RefuseSchemaType(props, path, "must be object if x-kubernetes-map-type is specified", errors);
  }
  ValidateChoice(props.x_kubernetes_map_type(), {"atomic", "granular"}, path.Child(kMapTypeKeyword),
                 errors);
}

void CheckItemsOfSet(const JSONSchemaProps& items, const FieldPath& path, FieldErrors& errors) {
  constexpr char kDetail[] = "must be atomic as item of a list with x-kubernetes-list-type=set";
  if (items.type() == "array" && items.has_x_kubernetes_list_type() &&
      items.x_kubernetes_list_type() != "atomic") {
    errors.Invalid(path.Child(kListTypeKeyword), items.x_kubernetes_list_type(), kDetail);
  }
  if (items.type() == "object" && items.x_kubernetes_map_type() != "atomic") {
    errors.Invalid(path.Child(kMapTypeKeyword), items.x_kubernetes_map_type(), kDetail);
  }
}

void CheckKeyProperty(const JSONSchemaProps& key, bool is_required, const FieldPath& path,
                      FieldErrors& errors) {
  if (IsOneOf(key.type(), {"array", "object"})) {
    errors.Invalid(path.Child("type"), key.type(),
                   "must be a scalar type if parent array's x-kubernetes-list-type is map");
  }
  if (!is_required && !HasDefault(key)) {
    errors.Required(path.Child("default"),
                    "this property is in x-kubernetes-list-map-keys, so it must have a default or "
                    "be a required property");
  }
  if (key.nullable()) {
    errors.Forbidden(path.Child("nullable"),
                     "this property is in x-kubernetes-list-map-keys, so it cannot be nullable");
  }
}

void CheckListOfTypeMap(const JSONSchemaProps& list, const FieldPath& path, FieldErrors& errors) {
  const Repeated<std::string>& keys = list.x_kubernetes_list_map_keys();
  const FieldPath keys_path = path.Child(kListKeysKeyword);
  const FieldPath items_path = path.Child("items");
  if (keys.empty()) {
    errors.Required(keys_path, "must not be empty if x-kubernetes-list-type is map");
  }
  if (!list.has_items()) {
    errors.Required(items_path, "must have a schema if x-kubernetes-list-type is map");
    return;
  }
  if (!list.items().has_schema()) {
    errors.Invalid(items_path, "must only have a single schema if x-kubernetes-list-type is map");
    return;
  }
  const JSONSchemaProps& items = list.items().schema();
  if (items.type() != "object") {
    errors.Invalid(items_path.Child("type"), items.type(),
                   "must be object if parent array's x-kubernetes-list-type is map");
    return;
  }
  const NameSet required(items.required().begin(), items.required().end());
  NameSet seen;
  for (const std::string& name : keys) {
    if (const JSONSchemaProps* key = FindPropertyProps(items, name)) {
      CheckKeyProperty(*key, required.contains(name), items_path.Child("properties").Key(name),
                       errors);
    } else {
      errors.Invalid(keys_path, name, "entries must all be names of item properties");
    }
    if (!seen.insert(name).second) {
      errors.Invalid(keys_path, name, "must not contain duplicate entries");
    }
  }
}

void CheckListTypeKeywords(const JSONSchemaProps& props, const FieldPath& path,
                           FieldErrors& errors) {
  const std::string& list_type = props.x_kubernetes_list_type();
  if (props.x_kubernetes_list_map_keys_size() > 0 && list_type != "map") {
    constexpr char kDetail[] = "must be map if x-kubernetes-list-map-keys is non-empty";
    if (props.has_x_kubernetes_list_type()) {
      errors.Invalid(path.Child(kListTypeKeyword), list_type, kDetail);
    } else {
      errors.Required(path.Child(kListTypeKeyword), kDetail);
    }
  }
  if (!props.has_x_kubernetes_list_type()) return;
  const JSONSchemaProps& items = props.items().schema();
  if (props.type() != "array") {
    RefuseSchemaType(props, path, "must be array if x-kubernetes-list-type is specified", errors);
  } else if (list_type == "set") {
    CheckItemsOfSet(items, path.Child("items"), errors);
  }
  ValidateChoice(list_type, {"atomic", "set", "map"}, path.Child(kListTypeKeyword), errors);
  if (list_type == "map") CheckListOfTypeMap(props, path, errors);
  if (items.nullable() && IsOneOf(list_type, {"set", "map"})) {
    errors.Forbidden(path.Child("items").Child("nullable"),
                     "cannot be nullable when x-kubernetes-list-type is " + list_type);
  }
}

void CheckKeywordsAt(const JSONSchemaProps& props, const SchemaPlace& place, const FieldPath& path,
                     FieldErrors& errors);

void CheckChildKeywords(const JSONSchemaProps& props, const SchemaPlace& place,
                        const FieldPath& path, FieldErrors& errors) {
  SchemaPlace beneath = place;
  beneath.is_root = false;
  if (props.additional_properties().has_schema()) {
    SchemaPlace inner = beneath;
    if (place.in_resource_meta) {
      inner.no_defaults = "inside additionalProperties applying to object metadata";
    }
    CheckKeywordsAt(props.additional_properties().schema(), inner,
                    path.Child("additionalProperties"), errors);
  }
  const bool is_resource = place.is_root || props.x_kubernetes_embedded_resource();
  for (const auto* property : SortedEntries(props.properties())) {
    SchemaPlace inner = beneath;
    std::string top_level;
    if (is_resource && IsResourceMeta(property->first)) {
      inner.in_resource_meta = true;
      top_level = "in top-level " + property->first;
      if (place.is_root) inner.no_defaults = top_level;
    }
    CheckKeywordsAt(property->second, inner, path.Child("properties").Key(property->first), errors);
  }
  ForEachUnnamedChild(props, path, [&](const JSONSchemaProps& child, const FieldPath& child_path) {
    CheckKeywordsAt(child, beneath, child_path, errors);
  });
}

void CheckKeywordsAt(const JSONSchemaProps& props, const SchemaPlace& place, const FieldPath& path,
                     FieldErrors& errors) {
  if (HasDefault(props) && !place.no_defaults.empty()) {
    errors.Forbidden(path.Child("default"), absl::StrCat("must not be set ", place.no_defaults));
  }
  CheckIsJson(props.default_(), path.Child("default"), errors);
  for (int i = 0; i < props.enum__size(); ++i) {
    CheckIsJson(props.enum_(i), path.Child("enum").Index(i), errors);
  }
  CheckUnsupportedKeywords(props, path, errors);
  if (place.in_resource_meta && props.x_kubernetes_embedded_resource()) {
    errors.Forbidden(path.Child("x-kubernetes-embedded-resource"),
                     "must not be used inside of resource meta");
  }
  CheckChildKeywords(props, place, path, errors);
  CheckMapTypeKeyword(props, path, errors);
  CheckListTypeKeywords(props, path, errors);
}

}  // namespace

void CheckSchemaKeywords(const JSONSchemaProps& root, const FieldPath& path, FieldErrors& errors) {
  CheckKeywordsAt(root, {.is_root = true}, path, errors);
}

void CheckRootWithStatus(const JSONSchemaProps& root, const FieldPath& path, FieldErrors& errors) {
  constexpr absl::string_view kAllowed[] = {"description",
                                            "type",
                                            "format",
                                            "title",
                                            "maximum",
                                            "exclusiveMaximum",
                                            "minimum",
                                            "exclusiveMinimum",
                                            "maxLength",
                                            "minLength",
                                            "pattern",
                                            "maxItems",
                                            "minItems",
                                            "uniqueItems",
                                            "multipleOf",
                                            "required",
                                            "items",
                                            "properties",
                                            "externalDocs",
                                            "example",
                                            "x-kubernetes-preserve-unknown-fields",
                                            "x-kubernetes-validations"};
  if (!IsOneOf(root.type(), {"", "object"})) {
    errors.Invalid(path.Child("type"), root.type(),
                   "only \"object\" is allowed as the type at the root of the schema if the status "
                   "subresource is enabled");
    return;
  }
  std::vector<const google::protobuf::FieldDescriptor*> keywords;
  JSONSchemaProps::GetReflection()->ListFields(root, &keywords);
  for (const google::protobuf::FieldDescriptor* keyword : keywords) {
    if (absl::c_linear_search(kAllowed, keyword->json_name())) continue;
    errors.Invalid(path, keyword->json_name(),
                   absl::StrCat("only [", absl::StrJoin(kAllowed, " "),
                                "] fields are allowed at the root of the schema if the status "
                                "subresource is enabled"));
    return;
  }
}

}  // namespace pinnace
