#include "libs/codec/patch/extent.h"

#include <algorithm>

#include <boost/json.hpp>

namespace pinnace {
namespace {

constexpr size_t kPunctuationBytes = 3;  // Two quotes, and a comma or a colon.
constexpr size_t kOtherValueBytes = 2;   // The least that a value and its comma take.

void Measure(const Json& value, size_t depth, Extent& extent) {
  ++extent.values;
  extent.bytes +=
      value.is_string() ? value.get_string().size() + kPunctuationBytes : kOtherValueBytes;
  extent.depth = std::max(extent.depth, value.is_structured() ? depth + 1 : depth);
  if (const auto* object = value.if_object()) {
    for (const auto& member : *object) {
      extent.bytes += member.key().size() + kPunctuationBytes;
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
