#include "libs/codec/patch/extent.h"

#include <algorithm>

#include <boost/json.hpp>

namespace pinnace {
namespace {

void Measure(const Json& value, size_t depth, Extent& extent) {
  ++extent.values;
  extent.bytes += value.is_string() ? value.get_string().size() + 3 : 2;
  extent.depth = std::max(extent.depth, value.is_structured() ? depth + 1 : depth);
  if (const auto* object = value.if_object()) {
    for (const auto& member : *object) {
      extent.bytes += member.key().size() + 3;
      Measure(member.value(), depth + 1, extent);
    }
  } else if (const auto* array = value.if_array()) {
    for (const Json& item : *array) Measure(item, depth + 1, extent);
  }
}

}  // namespace

Extent ExtentOf(const Json& value) {
  Extent extent;
  Measure(value, 0, extent);
  return extent;
}

}  // namespace pinnace
