#include "services/api-server/discovery/custom_schemas.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "libs/catalog/custom_kind.h"
#include "libs/codec/object_json.h"
#include "libs/schema/message_schema.h"
#include "libs/text/json.h"
#include "libs/views/definitions.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/discovery/json_values.h"

namespace pinnace::api_server {
namespace {

namespace json = boost::json;

constexpr char kPreserveUnknownFields[] = "x-kubernetes-preserve-unknown-fields";

std::string NameInGroupVersion(const KindVersion& served, absl::string_view kind) {
  std::vector<absl::string_view> labels = absl::StrSplit(served.kind.group, '.');
  std::ranges::reverse(labels);
  return absl::StrCat(absl::StrJoin(labels, "."), ".", served.version, ".", kind);
}

// Whether `schema` is not null and has `keyword` set to true.
bool HasFlag(const Json* schema, absl::string_view keyword) {
  const Json* flag = schema != nullptr ? FindMember(*schema, keyword) : nullptr;
  return flag != nullptr && flag->is_bool() && flag->get_bool();
}

// Returns the array `keyword` of a schema, which it adds if there is none.
json::array& ArrayIn(json::object& schema, const char* keyword) {
  Json& member = schema[keyword];
  return member.is_array() ? member.get_array() : member.emplace_array();
}

// Says in plain OpenAPI what x-kubernetes-int-or-string means, unless the schema already does.
void SpellOutIntOrString(json::object& schema) {
  const Json either =
      json::array{json::object{{"type", "integer"}}, json::object{{"type", "string"}}};
  const auto says_either = [&either](const Json* any_of) {
    return any_of != nullptr && *any_of == either;
  };
  if (says_either(schema.if_contains("anyOf"))) return;
  if (schema.contains("allOf")) {
    const json::array& all_of = ArrayIn(schema, "allOf");
    if (!all_of.empty() && says_either(FindMember(all_of.front(), "anyOf"))) return;
  }
  if (!schema.contains("anyOf")) {
    schema["anyOf"] = either;
    return;
  }
  json::array& all_of = ArrayIn(schema, "allOf");
  all_of.insert(all_of.begin(), json::object{{"anyOf", either}});
}

// A client of OpenAPI v2 takes null for a missing value, so what may be null cannot be required.
void UnrequireNullables(Json& schema) {
  json::object& keywords = schema.get_object();
  if (!keywords.contains("required")) return;
  const bool values_are_nullable = HasFlag(FindMember(schema, "additionalProperties"), "nullable");
  const Json* properties = FindMember(schema, "properties");
  json::array required;
  for (const Json& name : ArrayIn(keywords, "required")) {
    const Json* property =
        properties != nullptr ? FindMember(*properties, View(name.get_string())) : nullptr;
    if (!values_are_nullable && !HasFlag(property, "nullable")) required.push_back(name);
  }
  if (required.empty()) {
    keywords.erase("required");
  } else {
    keywords["required"] = std::move(required);
  }
}

// Takes from one node of a schema what OpenAPI v2 cannot express.
void ReduceToV2(Json& schema) {
  UnrequireNullables(schema);
  const bool is_opaque = HasFlag(&schema, "nullable") || HasFlag(&schema, kPreserveUnknownFields);
  json::object& keywords = schema.get_object();
  for (const char* keyword : {"allOf", "anyOf", "oneOf", "not", "default", "nullable"}) {
    keywords.erase(keyword);
  }
  if (!is_opaque) return;
  for (const char* keyword : {"type", "properties", "items"}) keywords.erase(keyword);
}

// Adds apiVersion, kind and metadata to the schema of a whole object.
void AddResourceProperties(json::object& schema, Definitions& definitions) {
  Json& member = schema["properties"];
  json::object& properties = member.is_object() ? member.get_object() : member.emplace_object();
  for (const auto& property : Definitions::TypeMetaProperties()) {
    properties[property.key()] = property.value();
  }
  properties["metadata"] =
      definitions.WithDescription(definitions.Refer(SchemaOf(*v1::ObjectMeta::descriptor())),
                                  "The object's name, labels, owners and other metadata.");
}

void PublishEmbeddedResource(json::object& schema, Definitions& definitions) {
  AddResourceProperties(schema, definitions);
  json::array& required = ArrayIn(schema, "required");
  for (const char* name : {"kind", "apiVersion"}) {
    if (std::ranges::find(required, Json(name)) == required.end()) required.emplace_back(name);
  }
}

// Turns a node of a definition's schema, and all beneath it, into what is published.
void Publish(Json& schema, Definitions& definitions) {
  if (!schema.is_object()) return;  // additionalProperties may be a boolean.
  json::object& keywords = schema.get_object();
  keywords.erase("example");
  keywords.erase("externalDocs");
  if (definitions.version() == OpenApiVersion::kV2) {
    ReduceToV2(schema);
  } else if (HasFlag(&schema, "x-kubernetes-int-or-string")) {
    SpellOutIntOrString(keywords);
  }

  for (const char* keyword : {"items", "additionalProperties"}) {
    if (Json* child = keywords.if_contains(keyword)) Publish(*child, definitions);
  }
  if (Json* properties = keywords.if_contains("properties")) {
    for (auto& property : properties->get_object()) Publish(property.value(), definitions);
  }
  if (HasFlag(&schema, "x-kubernetes-embedded-resource") && keywords.contains("type")) {
    PublishEmbeddedResource(keywords, definitions);
  }
}

json::object PublishedSchemaOf(const KindVersion& served, Definitions& definitions) {
  const absl::string_view bytes = SchemaBytesOf(*served.custom->definition, served.version);
  Json schema = ToJson(Object::Parsed<apiextensions::v1::JSONSchemaProps>(bytes));
  if (definitions.version() == OpenApiVersion::kV2 && HasFlag(&schema, kPreserveUnknownFields)) {
    return {{"type", "object"}};
  }
  Publish(schema, definitions);
  AddResourceProperties(schema.get_object(), definitions);
  return std::move(schema.get_object());
}

void AddSelectableFields(const KindVersion& served, json::object& schema) {
  for (const SelectableField& field : served.selectable_fields) {
    ArrayIn(schema, "x-kubernetes-selectable-fields")
        .push_back(json::object{{"fieldPath", field.name}});
  }
}

}  // namespace

std::string CustomObjectName(const KindVersion& served) {
  return NameInGroupVersion(served, served.kind.name);
}

std::string CustomListName(const KindVersion& served) {
  return NameInGroupVersion(served, served.list_kind);
}

json::object DescribeCustomKind(const KindVersion& served, Definitions& definitions) {
  const std::string group(served.kind.group);
  const std::string kind(served.kind.name);
  json::object object = PublishedSchemaOf(served, definitions);
  ArrayIn(object, "x-kubernetes-group-version-kind")
      .push_back(JsonOfType({group, served.version, kind}));
  AddSelectableFields(served, object);

  json::object list = definitions.DescribeList({group, served.version, served.list_kind}, kind,
                                               definitions.Reference(CustomObjectName(served)));
  AddSelectableFields(served, list);

  json::object schemas;
  schemas[CustomObjectName(served)] = std::move(object);
  schemas[CustomListName(served)] = std::move(list);
  return schemas;
}

}  // namespace pinnace::api_server
