#include "services/api-server/discovery/gnostic.h"

#include <initializer_list>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/string_view.h>

#include "libs/object/wire.h"

namespace pinnace::api_server {
namespace {

using Encoder = std::string (*)(const Json&);

std::string Wrapped(int number, absl::string_view value) {
  std::string message;
  wire::AppendBytes(message, number, value);
  return message;
}

std::string NamedValue(absl::string_view name, absl::string_view value) {
  return Wrapped(1, name) + Wrapped(2, value);
}

std::string EncodeText(const Json& text) { return std::string(View(text.get_string())); }

// Where a member of a JSON object goes in the message.
struct Slot {
  absl::string_view member;
  int number;
  Encoder encode = EncodeText;
};

// An array becomes a repeated field.
std::string EncodeMembers(const Json& object, std::initializer_list<Slot> slots) {
  std::string message;
  for (const Slot& slot : slots) {
    const Json* value = FindMember(object, slot.member);
    if (value == nullptr) continue;
    if (value->is_bool()) {
      wire::AppendVarint(message, slot.number, value->get_bool() ? 1 : 0);
    } else if (value->is_array()) {
      for (const Json& item : value->get_array()) {
        wire::AppendBytes(message, slot.number, slot.encode(item));
      }
    } else {
      wire::AppendBytes(message, slot.number, slot.encode(*value));
    }
  }
  return message;
}

// An object with keys of any name becomes a repeated pair of name and value.
template <int kNumber, Encoder kEncode>
std::string EncodeMap(const Json& object) {
  std::string message;
  for (const auto& member : object.get_object()) {
    wire::AppendBytes(message, kNumber, NamedValue(View(member.key()), kEncode(member.value())));
  }
  return message;
}

// For a message that only holds another, mostly as one case of a oneof.
template <int kNumber, Encoder kEncode>
std::string EncodeInside(const Json& value) {
  return Wrapped(kNumber, kEncode(value));
}

// The value of an extension travels as YAML, which JSON is.
std::string EncodeExtensions(const Json& object, int number) {
  std::string message;
  for (const auto& member : object.get_object()) {
    if (!absl::StartsWith(View(member.key()), "x-")) continue;
    wire::AppendBytes(message, number,
                      NamedValue(View(member.key()), Wrapped(2, WriteJson(member.value()))));
  }
  return message;
}

std::string EncodeSchema(const Json& schema) {
  return EncodeMembers(schema, {{"$ref", 1},
                                {"format", 2},
                                {"description", 4},
                                {"required", 19},
                                {"additionalProperties", 21, EncodeInside<1, EncodeSchema>},
                                {"type", 22, EncodeInside<1, EncodeText>},
                                {"items", 23, EncodeInside<1, EncodeSchema>},
                                {"properties", 25, EncodeMap<1, EncodeSchema>}}) +
         EncodeExtensions(schema, 31);
}

std::string EncodeParameter(const Json& parameter) {
  const absl::string_view place = StringMember(parameter, "in");
  if (place == "body") {
    return Wrapped(
        1, EncodeMembers(parameter,
                         {{"name", 2}, {"in", 3}, {"required", 4}, {"schema", 5, EncodeSchema}}));
  }
  const bool in_query = place == "query";
  const std::string fields = EncodeMembers(
      parameter,
      {{"required", 1}, {"in", 2}, {"description", 3}, {"name", 4}, {"type", in_query ? 6 : 5}});
  return Wrapped(2, Wrapped(in_query ? 3 : 4, fields));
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

std::string EncodeAsGnostic(const Json& document) {
  return EncodeMembers(document, {{"swagger", 1},
                                  {"info", 2, EncodeInfo},
                                  {"paths", 8, EncodeMap<2, EncodePath>},
                                  {"definitions", 9, EncodeMap<1, EncodeSchema>}});
}

}  // namespace pinnace::api_server
