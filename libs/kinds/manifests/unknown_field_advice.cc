#include "libs/kinds/manifests/unknown_field_advice.h"

#include <cstddef>
#include <vector>

#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include "libs/codec/field_advice.h"

namespace pinnace {
namespace {

// A value on the way from the root of an object to its unknown field.
struct PlaceInObject {
  const Schema* schema = nullptr;  // Null if the path leads nowhere.
  const Json* value = nullptr;
  absl::string_view name;  // The field that holds the value.
  absl::string_view rest;  // What is left of the path.
};

PlaceInObject EnterItem(const PlaceInObject& list) {
  const size_t end = list.rest.find(']');
  size_t index = 0;
  if (end == absl::string_view::npos || !absl::SimpleAtoi(list.rest.substr(1, end - 1), &index) ||
      index >= list.value->get_array().size()) {
    return {};
  }
  return {&list.schema->items(), &list.value->get_array()[index], list.name,
          list.rest.substr(end + 1)};
}

// Enters the member of an object or a map with which the path goes on. Its key may hold dots.
PlaceInObject EnterMember(const PlaceInObject& holder) {
  for (const auto& member : holder.value->get_object()) {
    const absl::string_view key = View(member.key());
    absl::string_view rest = absl::StripPrefix(holder.rest, ".");
    if (key.empty() || !absl::ConsumePrefix(&rest, key)) continue;
    if (rest.empty() || (rest[0] != '.' && rest[0] != '[')) continue;
    if (holder.schema->type() == ValueType::kMap) {
      return {&holder.schema->items(), &member.value(), key, rest};
    }
    if (const FieldSchema* field = holder.schema->Find(key)) {
      return {field->schema.get(), &member.value(), key, rest};
    }
  }
  return {};
}

}  // namespace

std::string AdviseOnUnknownFieldAt(const Schema& schema, const Json& object,
                                   absl::string_view path) {
  std::vector<FieldScope> scopes;
  PlaceInObject place = {&schema, &object, schema.name(), path};
  while (place.schema != nullptr) {
    const ValueType type = place.schema->type();
    if (type == ValueType::kList && place.value->is_array()) {
      place = EnterItem(place);
    } else if (type == ValueType::kMap && place.value->is_object()) {
      place = EnterMember(place);
    } else if (type == ValueType::kObject && place.value->is_object()) {
      scopes.push_back({place.schema, &place.value->get_object(), place.name});
      const absl::string_view key = absl::StripPrefix(place.rest, ".");
      if (FindMember(*place.value, key) != nullptr) return AdviseOnUnknownField(scopes, key);
      place = EnterMember(place);
    } else {
      break;
    }
  }
  return "";
}

}  // namespace pinnace
