#include "services/api-server/discovery/gnostic.h"

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/string_view.h>

#include "libs/object/wire.h"

namespace pinnace::api_server {
namespace {

// The numbers in this file are field numbers of gnostic's OpenAPIv2.proto.

// Returns the bytes of a JSON value as a message or a string.
using MessageEncoder = std::string (*)(const Json&);

// Returns a message whose only field is `value`.
std::string BytesField(int number, absl::string_view value) {
  std::string message;
  wire::AppendBytes(message, number, value);
  return message;
}

std::string NamedValue(absl::string_view name, absl::string_view value) {
  return BytesField(1, name) + BytesField(2, value);
}

std::string EncodeText(const Json& text) { return std::string(View(text.get_string())); }

// The field of a message in which one member of a JSON object goes.
struct MemberField {
  absl::string_view member;
  int number;
  MessageEncoder encode = EncodeText;  // If it is the default, a boolean is a plain bool.
};

// Encodes the members of `object` that `fields` name. An array becomes a repeated field.
std::string EncodeMembers(const Json& object, std::initializer_list<MemberField> fields) {
  std::string message;
  for (const MemberField& field : fields) {
    const Json* value = FindMember(object, field.member);
    if (value == nullptr) continue;
    if (value->is_bool() && field.encode == EncodeText) {
      wire::AppendVarint(message, field.number, value->get_bool() ? 1 : 0);
    } else if (value->is_int64()) {
      wire::AppendVarint(message, field.number, static_cast<uint64_t>(value->get_int64()));
    } else if (value->is_array()) {
      for (const Json& item : value->get_array()) {
        wire::AppendBytes(message, field.number, field.encode(item));
      }
    } else {
      wire::AppendBytes(message, field.number, field.encode(*value));
    }
  }
  return message;
}

// Appends an object whose keys may be any names, as a repeated pair of name and value.
void AppendNamedValues(const boost::json::object& object, int number, MessageEncoder encode,
                       std::string& message) {
  for (const auto& member : object) {
    wire::AppendBytes(message, number, NamedValue(View(member.key()), encode(member.value())));
  }
}

template <int kNumber, MessageEncoder kEncode>
std::string EncodeMap(const Json& object) {
  std::string message;
  AppendNamedValues(object.get_object(), kNumber, kEncode, message);
  return message;
}

// Encodes `value` inside a message that holds nothing else, mostly as one case of a oneof.
template <int kNumber, MessageEncoder kEncode>
std::string EncodeInside(const Json& value) {
  return BytesField(kNumber, kEncode(value));
}

// Encodes a value of any type. gnostic wants it in YAML, of which JSON is a subset.
std::string EncodeAny(const Json& value) { return BytesField(2, WriteJson(value)); }

// Encodes the members whose names begin with "x-".
std::string EncodeExtensions(const Json& object, int number) {
  std::string message;
  for (const auto& member : object.get_object()) {
    if (!absl::StartsWith(View(member.key()), "x-")) continue;
    wire::AppendBytes(message, number, NamedValue(View(member.key()), EncodeAny(member.value())));
  }
  return message;
}

// Encodes one member of `object` as a double, whether or not it is written as an integer.
std::string EncodeDouble(const Json& object, absl::string_view member, int number) {
  constexpr int kFixed64WireType = 1;
  const Json* value = FindMember(object, member);
  if (value == nullptr || !value->is_number()) return "";
  std::string message(1, static_cast<char>((number << wire::kWireTypeBits) | kFixed64WireType));
  const auto bits = std::bit_cast<uint64_t>(value->to_number<double>());
  for (int shift = 0; shift < 64; shift += 8) message += static_cast<char>(bits >> shift);
  return message;
}

std::string EncodeSchema(const Json& schema);

std::string EncodeSchemaOrBool(const Json& value) {
  if (!value.is_bool()) return BytesField(1, EncodeSchema(value));
  std::string message;
  wire::AppendVarint(message, 2, value.get_bool() ? 1 : 0);
  return message;
}

std::string EncodeSchema(const Json& schema) {
  return EncodeMembers(schema, {{"$ref", 1},
                                {"format", 2},
                                {"title", 3},
                                {"description", 4},
                                {"exclusiveMaximum", 8},
                                {"exclusiveMinimum", 10},
                                {"maxLength", 11},
                                {"minLength", 12},
                                {"pattern", 13},
                                {"maxItems", 14},
                                {"minItems", 15},
                                {"maxProperties", 17},
                                {"minProperties", 18},
                                {"required", 19},
                                {"enum", 20, EncodeAny},
                                {"additionalProperties", 21, EncodeSchemaOrBool},
                                {"type", 22, EncodeInside<1, EncodeText>},
                                {"items", 23, EncodeInside<1, EncodeSchema>},
                                {"properties", 25, EncodeMap<1, EncodeSchema>}}) +
         EncodeDouble(schema, "multipleOf", 6) + EncodeDouble(schema, "maximum", 7) +
         EncodeDouble(schema, "minimum", 9) + EncodeExtensions(schema, 31);
}

std::string EncodeParameter(const Json& parameter) {
  // The cases of the oneofs in Parameter and in NonBodyParameter.
  constexpr int kBodyParameter = 1;
  constexpr int kNonBodyParameter = 2;
  constexpr int kQueryParameter = 3;
  constexpr int kPathParameter = 4;

  const absl::string_view location = StringMember(parameter, "in");
  if (location == "body") {
    return BytesField(
        kBodyParameter,
        EncodeMembers(parameter,
                      {{"name", 2}, {"in", 3}, {"required", 4}, {"schema", 5, EncodeSchema}}));
  }
  const bool in_query = location == "query";
  const int type_field = in_query ? 6 : 5;
  const std::string members = EncodeMembers(
      parameter,
      {{"required", 1}, {"in", 2}, {"description", 3}, {"name", 4}, {"type", type_field}});
  return BytesField(kNonBodyParameter,
                    BytesField(in_query ? kQueryParameter : kPathParameter, members));
}

std::string EncodeResponse(const Json& response) {
  return EncodeMembers(response,
                       {{"description", 1}, {"schema", 2, EncodeInside<1, EncodeSchema>}});
}

std::string EncodeOperation(const Json& operation) {
  return EncodeMembers(operation,
                       {{"description", 3},
                        {"operationId", 5},
                        {"produces", 6},
                        {"consumes", 7},
                        {"parameters", 8, EncodeInside<1, EncodeParameter>},
                        {"responses", 9, EncodeMap<1, EncodeInside<1, EncodeResponse>>}}) +
         EncodeExtensions(operation, 13);
}

std::string EncodePath(const Json& path) {
  return EncodeMembers(path, {{"get", 2, EncodeOperation},
                              {"put", 3, EncodeOperation},
                              {"post", 4, EncodeOperation},
                              {"delete", 5, EncodeOperation},
                              {"patch", 8, EncodeOperation},
                              {"parameters", 9, EncodeInside<1, EncodeParameter>}});
}

std::string EncodeInfo(const Json& info) {
  return EncodeMembers(info, {{"title", 1}, {"version", 2}});
}

}  // namespace

void AppendGnosticPaths(const boost::json::object& paths, std::string& out) {
  AppendNamedValues(paths, 2, EncodePath, out);
}

void AppendGnosticSchemas(const boost::json::object& schemas, std::string& out) {
  AppendNamedValues(schemas, 1, EncodeSchema, out);
}

std::string GnosticDocument(const Json& info, absl::string_view paths, absl::string_view schemas) {
  std::string document = BytesField(1, "2.0") + BytesField(2, EncodeInfo(info));
  wire::AppendBytes(document, 8, paths);
  wire::AppendBytes(document, 9, schemas);
  return document;
}

}  // namespace pinnace::api_server
