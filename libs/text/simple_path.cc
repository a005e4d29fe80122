#include "libs/text/simple_path.h"

#include <iterator>
#include <utility>

#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <boost/json.hpp>

namespace pinnace {

std::vector<absl::string_view> SplitSimplePath(absl::string_view path) {
  return absl::StrSplit(absl::StripPrefix(path, "."), '.');
}

const Json* FindAtSimplePath(const Json& root, absl::string_view path) {
  const Json* value = &root;
  for (const absl::string_view name : SplitSimplePath(path)) {
    value = FindMember(*value, name);
    if (value == nullptr) break;
  }
  return value;
}

bool SetAtSimplePath(Json& root, absl::string_view path, Json value) {
  const std::vector<absl::string_view> names = SplitSimplePath(path);
  if (std::ssize(names) > kMaxNesting) return false;
  Json* place = &root;
  for (const absl::string_view name : names) {
    if (place->is_null()) place->emplace_object();
    if (!place->is_object()) return false;
    place = &place->get_object()[{name.data(), name.size()}];
  }
  *place = std::move(value);
  return true;
}

}  // namespace pinnace
