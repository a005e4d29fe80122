#include "libs/structural/rules/rule_field_path.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

namespace pinnace {
namespace {

// Removes `.name` or `['name']` from the start of `path`, and returns the name.
std::optional<std::string> TakeFieldName(absl::string_view& path) {
  if (absl::ConsumePrefix(&path, ".")) {
    const absl::string_view name = path.substr(0, path.find_first_of(".[]"));
    path.remove_prefix(name.size());
    if (name.empty()) return std::nullopt;
    return std::string(name);
  }
  if (!absl::ConsumePrefix(&path, "['")) return std::nullopt;
  constexpr absl::string_view kLetters = "abfnrtv'\\";
  constexpr absl::string_view kMeanings = "\a\b\f\n\r\t\v'\\";
  std::string name;
  while (!path.empty() && path.front() != '\'') {
    if (!absl::ConsumePrefix(&path, "\\")) {
      name += path.front();
    } else if (!path.empty() && absl::StrContains(kLetters, path.front())) {
      name += kMeanings[kLetters.find(path.front())];
    } else {
      return std::nullopt;
    }
    path.remove_prefix(1);
  }
  if (!absl::ConsumePrefix(&path, "']")) return std::nullopt;
  return name;
}

}  // namespace

std::optional<std::string> ResolveRuleFieldPath(absl::string_view path,
                                                const StructuralSchema& schema) {
  std::string resolved;
  const StructuralSchema* node = &schema;
  while (!path.empty()) {
    const std::optional<std::string> name = TakeFieldName(path);
    if (!name || node == nullptr) return std::nullopt;
    if (!node->properties.empty()) {
      absl::StrAppend(&resolved, resolved.empty() ? "" : ".", *name);
      node = node->Find(*name);
      if (node == nullptr) return std::nullopt;
    } else if (node->additional != StructuralSchema::Additional::kUnset) {
      absl::StrAppend(&resolved, "[", *name, "]");
      node = node->additional_properties.get();
    } else {
      return std::nullopt;
    }
  }
  return resolved;
}

}  // namespace pinnace
