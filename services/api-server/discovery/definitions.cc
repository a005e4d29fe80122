#include "services/api-server/discovery/definitions.h"

#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/schema/message_schema.h"
#include "libs/text/json.h"
#include "pinnace/v1/options.pb.h"
#include "pinnace/v1/status.pb.h"
#include "services/api-server/discovery/json_values.h"

namespace pinnace::api_server {
namespace {

namespace json = boost::json;
using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

// Returns the name of a message's definition, such as "io.k8s.api.core.v1.PodSpec".
std::string OpenApiName(const Descriptor& message) {
  const std::string& own = message.options().GetExtension(v1::kube_message).schema_package();
  const std::string& of_file = message.file()->options().GetExtension(v1::schema_package);
  return absl::StrCat(own.empty() ? of_file : own, ".", message.name());
}

std::string MetaName(absl::string_view name) {
  return absl::StrCat("io.k8s.apimachinery.pkg.apis.meta.v1.", name);
}

json::object Typed(const char* type, const char* description) {
  return {{"type", type}, {"description", description}};
}

json::object Formatted(const char* type, const char* format) {
  return {{"type", type}, {"format", format}};
}

json::object Timestamp(const char* description) {
  return {{"type", "string"}, {"format", "date-time"}, {"description", description}};
}

void AddMergeRules(const FieldDescriptor& declared, json::object& property) {
  const v1::FieldTraits& traits = declared.options().GetExtension(v1::kube);
  if (!traits.list().empty()) property["x-kubernetes-list-type"] = traits.list();
  if (!traits.map().empty()) property["x-kubernetes-map-type"] = traits.map();
  if (!traits.keys().empty()) {
    const std::vector<std::string> keys(traits.keys().begin(), traits.keys().end());
    property["x-kubernetes-list-map-keys"] = JsonStrings(keys);
  }
  if (!traits.patch().empty()) property["x-kubernetes-patch-strategy"] = traits.patch();
  if (!traits.merge_key().empty()) property["x-kubernetes-patch-merge-key"] = traits.merge_key();
}

}  // namespace

json::object Definitions::Refer(const Schema& schema) {
  const std::string name = OpenApiName(DescriptorOf(schema));
  if (definitions_.contains(name)) return Reference(name);
  definitions_[name] = nullptr;  // A message may hold one of its own type.
  return Define(name, DescribeMessage(schema));
}

json::object Definitions::ReferToList(const Schema& item) {
  GroupVersionKind list_type = GroupVersionKind::Of(item);
  list_type.kind += "List";
  return Define(absl::StrCat(OpenApiName(DescriptorOf(item)), "List"),
                DescribeList(list_type, item.name(), Refer(item)));
}

json::object Definitions::ReferToPatch() {
  return Define(MetaName("Patch"),
                Typed("object", "A change to an object, in the format that Content-Type names."));
}

json::object Definitions::Reference(const std::string& name) const {
  const char* place = version_ == OpenApiVersion::kV2 ? "#/definitions/" : "#/components/schemas/";
  return {{"$ref", absl::StrCat(place, name)}};
}

json::object Definitions::TypeMetaProperties() {
  return {{"apiVersion", Typed("string", "The API group and version, such as v1 or apps/v1.")},
          {"kind", Typed("string", "What sort of object this is, such as Pod.")}};
}

json::object Definitions::DescribeList(const GroupVersionKind& list_type,
                                       absl::string_view item_kind, json::object item) {
  json::object properties = TypeMetaProperties();
  properties["metadata"] = WithDescription(Refer(SchemaOf(*v1::ListMeta::descriptor())),
                                           "The list's version, and the way to its next page.");
  properties["items"] =
      json::object{{"type", "array"}, {"description", "The objects."}, {"items", std::move(item)}};
  return {{"type", "object"},
          {"description", absl::StrCat("A list of ", item_kind, " objects.")},
          {"required", JsonStrings({"items"})},
          {"properties", properties},
          {"x-kubernetes-group-version-kind", json::array{JsonOfType(list_type)}}};
}

json::object Definitions::Define(const std::string& name, json::object definition) {
  definitions_[name] = std::move(definition);
  return Reference(name);
}

json::object Definitions::DescribeMessage(const Schema& schema) {
  const Descriptor& message = DescriptorOf(schema);
  json::object definition = {{"type", "object"}, {"description", comments_.Of(message)}};
  json::object properties;
  if (!schema.api_version().empty()) {
    properties = TypeMetaProperties();
    definition["x-kubernetes-group-version-kind"] =
        json::array{JsonOfType(GroupVersionKind::Of(schema))};
  }
  json::array required;
  for (const FieldDescriptor* declared : JsonFieldsOf(message)) {
    const FieldSchema& field = *schema.Find(declared->json_name());
    properties[field.name] = DescribeField(field, *declared);
    if (field.required) required.emplace_back(field.name);
  }
  if (!required.empty()) definition["required"] = std::move(required);
  if (!properties.empty()) definition["properties"] = std::move(properties);
  if (schema.atomic()) definition["x-kubernetes-map-type"] = "atomic";
  return definition;
}

json::object Definitions::DescribeField(const FieldSchema& field, const FieldDescriptor& declared) {
  json::object property =
      WithDescription(DescribeValue(*field.schema, declared), comments_.Of(declared));
  // Clients need the default to tell which item of a list is meant when a key is left out.
  if (version_ == OpenApiVersion::kV3 && !field.default_value.is_null()) {
    property["default"] = field.default_value;
  }
  AddMergeRules(declared, property);
  return property;
}

json::object Definitions::DescribeValue(const Schema& value, const FieldDescriptor& declared) {
  switch (value.type()) {
    case ValueType::kList:
      return {{"type", "array"}, {"items", DescribeValue(value.items(), declared)}};
    case ValueType::kMap:
      return {{"type", "object"}, {"additionalProperties", DescribeValue(value.items(), declared)}};
    case ValueType::kString:
      return {{"type", "string"}};
    case ValueType::kBool:
      return {{"type", "boolean"}};
    case ValueType::kInt32:
      return Formatted("integer", "int32");
    case ValueType::kInt64:
      return Formatted("integer", "int64");
    case ValueType::kDouble:
      return Formatted("number", "double");
    case ValueType::kBytes:
      return Formatted("string", "byte");
    case ValueType::kQuantity:
      return Define("io.k8s.apimachinery.pkg.api.resource.Quantity",
                    StringOr("number",
                             "An amount, such as 2, 250m or 64Mi. The suffix is decimal (n, u, m, "
                             "k, M, G, T, P, E), binary (Ki to Ei) or an exponent (e3)."));
    case ValueType::kTime:
      return Define(MetaName("Time"), Timestamp("A time in RFC 3339 form, to the second."));
    case ValueType::kMicroTime:
      return Define(MetaName("MicroTime"),
                    Timestamp("A time in RFC 3339 form, to the microsecond."));
    case ValueType::kIntOrString: {
      json::object either = StringOr("integer", "A number, or a string such as a port's name.");
      either["format"] = "int-or-string";
      return Define("io.k8s.apimachinery.pkg.util.intstr.IntOrString", std::move(either));
    }
    case ValueType::kRawJson: {
      const Descriptor& raw = *ValueDescriptorOf(declared).message_type();
      json::object definition = {{"description", comments_.Of(raw)}};
      // Kubernetes gives no type to the values in a schema, which need not be objects.
      if (raw.name() != "JSON" && !IsUnion(raw)) definition["type"] = "object";
      return Define(OpenApiName(raw), std::move(definition));
    }
    case ValueType::kObject:
      break;
  }
  return Refer(value);
}

// Returns the schema of a value that is a string or of `other_type`. OpenAPI v2 cannot express
// that, so there it is a string.
json::object Definitions::StringOr(const char* other_type, const char* description) const {
  if (version_ == OpenApiVersion::kV2) return Typed("string", description);
  return {
      {"description", description},
      {"oneOf", json::array{json::object{{"type", other_type}}, json::object{{"type", "string"}}}}};
}

// Adds a description to `value`. OpenAPI v3 ignores whatever stands beside a $ref, so there a
// reference is wrapped in allOf first.
json::object Definitions::WithDescription(json::object value, const std::string& text) const {
  if (version_ == OpenApiVersion::kV3 && value.contains("$ref")) {
    value = json::object{{"allOf", json::array{value}}};
  }
  value["description"] = text;
  return value;
}

}  // namespace pinnace::api_server
