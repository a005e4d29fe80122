#include "libs/structural/defaults.h"

#include <cstddef>
#include <cstdint>

#include <boost/json.hpp>

namespace pinnace {
namespace {

// Returns a number of bytes that the text of `value` has at least.
size_t LeastTextBytes(const Json& value) {
  size_t bytes = 1;
  if (const boost::json::string* text = value.if_string()) {
    bytes += text->size();
  } else if (const boost::json::array* items = value.if_array()) {
    for (const Json& item : *items) bytes += 1 + LeastTextBytes(item);
  } else if (const boost::json::object* members = value.if_object()) {
    for (const auto& member : *members) {
      bytes += 4 + member.key().size() + LeastTextBytes(member.value());
    }
  }
  return bytes;
}

class Defaulter {
 public:
  void Visit(Json& value, const StructuralSchema& schema) {
    if (boost::json::object* members = value.if_object()) {
      AddAbsentMembers(*members, schema);
      for (auto& member : *members) {
        VisitChild(member.value(), schema.FindMemberSchema(View(member.key())));
      }
    } else if (boost::json::array* items = value.if_array()) {
      for (Json& item : *items) VisitChild(item, schema.items.get());
    }
  }

  bool changed() const { return added_bytes_ > 0; }

 private:
  bool IsExhausted() const { return added_bytes_ > kMaxDefaultedBytes; }

  void AddAbsentMembers(boost::json::object& members, const StructuralSchema& schema) {
    for (const uint32_t index : schema.defaulted) {
      const auto& [name, property] = schema.properties[index];
      if (members.contains(name)) continue;
      members.emplace(name, *property.default_value);
      added_bytes_ += 4 + name.size() + LeastTextBytes(*property.default_value);
    }
  }

  void VisitChild(Json& child, const StructuralSchema* schema) {
    if (schema == nullptr || IsExhausted()) return;
    if (child.is_null() && !schema->nullable && schema->default_value != nullptr) {
      child = *schema->default_value;
      added_bytes_ += LeastTextBytes(child);
    }
    Visit(child, *schema);
  }

  size_t added_bytes_ = 0;
};

}  // namespace

bool ApplyDefaults(Json& value, const StructuralSchema& schema) {
  Defaulter defaulter;
  defaulter.Visit(value, schema);
  return defaulter.changed();
}

}  // namespace pinnace
