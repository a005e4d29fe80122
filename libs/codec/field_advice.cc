#include "libs/codec/field_advice.h"

#include <cstdint>
#include <optional>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/object/quantity.h"
#include "libs/text/unicode.h"

namespace pinnace {
namespace {

constexpr size_t kMaxShownBytes = 64;

// How many levels below an object are searched for a field that is out of place.
constexpr int kMaxMissingLevels = 3;

bool HasMember(const Schema& schema, absl::string_view key) {
  return schema.Find(key) != nullptr || IsTypeMeta(schema, key);
}

bool HoldsObjects(const Schema& schema) { return schema.Innermost().type() == ValueType::kObject; }

std::vector<absl::string_view> NamesIn(const Schema& schema) {
  std::vector<absl::string_view> names;
  if (!schema.api_version().empty()) names = {"apiVersion", "kind"};
  for (const FieldSchema& field : schema.fields()) names.emplace_back(field.name);
  return names;
}

std::string DidYouMean(absl::string_view name) {
  return absl::StrCat("did you mean \"", name, "\"?");
}

std::string IfMiscased(const Schema& schema, absl::string_view key) {
  const std::string joined = absl::StrReplaceAll(key, {{"_", ""}, {"-", ""}, {" ", ""}});
  for (const absl::string_view name : NamesIn(schema)) {
    if (absl::EqualsIgnoreCase(name, joined)) {
      return key[0] == '-' ? "put a space after the dash" : DidYouMean(name);
    }
  }
  return "";
}

// A block indented too little ends up after the sibling that should hold it.
std::string IfIndentedTooLittle(const FieldScope& scope, absl::string_view key) {
  absl::string_view holder;
  for (const auto& member : *scope.members) {
    if (View(member.key()) == key) break;
    const FieldSchema* sibling = scope.schema->Find(View(member.key()));
    if (sibling == nullptr) continue;
    const bool fits = HasMember(sibling->schema->Innermost(), key);
    // A map takes any key, but only one that was left empty is likely to be missing its entries.
    const bool emptied_map = sibling->schema->type() == ValueType::kMap && member.value().is_null();
    holder = fits || emptied_map ? absl::string_view(sibling->name) : "";
  }
  return holder.empty() ? "" : absl::StrCat("indent it further, under \"", holder, "\"");
}

std::string IfIndentedTooFar(absl::Span<const FieldScope> scopes, absl::string_view key) {
  for (size_t i = scopes.size() - 1; i > 0; --i) {
    const FieldScope& outer = scopes[i - 1];
    if (HasMember(*outer.schema, key) && !outer.members->contains({key.data(), key.size()})) {
      return absl::StrCat("indent it less, to line up with \"", scopes[i].name, "\"");
    }
  }
  return "";
}

std::string IfMisspelled(const Schema& schema, absl::string_view key) {
  const std::optional<absl::string_view> name = ClosestMatch(key, NamesIn(schema));
  return name.has_value() ? DidYouMean(*name) : "";
}

// Returns the path, of exactly `depth` fields, from `schema` to an object that has `key`, or an
// empty string if there is no such path.
std::string FindBelow(const Schema& schema, absl::string_view key, int depth) {
  for (const FieldSchema& field : schema.fields()) {
    if (field.name == "status") continue;
    const Schema& inner = field.schema->Innermost();
    if (depth == 1) {
      if (HasMember(inner, key)) return field.name;
      continue;
    }
    const std::string rest = FindBelow(inner, key, depth - 1);
    if (!rest.empty()) return absl::StrCat(field.name, ".", rest);
  }
  return "";
}

std::string IfLevelIsMissing(const Schema& schema, absl::string_view key) {
  for (int depth = 1; depth <= kMaxMissingLevels; ++depth) {
    const std::string path = FindBelow(schema, key, depth);
    if (!path.empty()) return absl::StrCat("it belongs under \"", path, "\"");
  }
  return "";
}

std::string AdviseOnQuantity(absl::string_view text) {
  if (std::string advice = LookalikeAdvice(text); !advice.empty()) return advice;
  // The guess respells such text as 512MB, 1 GiB, 2gb and 1K.
  std::string guess = absl::AsciiStrToUpper(Truncate(text, kMaxShownBytes));
  guess = absl::StrReplaceAll(absl::StripSuffix(guess, "B"), {{" ", ""}, {"I", "i"}, {",", "."}});
  if (absl::EndsWith(guess, "K")) guess.back() = 'k';
  if (absl::EndsWith(text, "m") && !guess.empty()) guess.back() = 'm';
  if (text.size() <= kMaxShownBytes && Quantity::Parse(guess).ok()) return DidYouMean(guess);
  return "write it like 250m, 2, 512Mi or 1G";
}

// Advises on a string that stands where a value of the schema `expected` should.
std::string AdviseOnText(const Schema& expected, absl::string_view text) {
  const ValueType type = expected.type();
  if (type == ValueType::kQuantity) return AdviseOnQuantity(text);
  int64_t number = 0;
  const bool is_integer = type == ValueType::kInt32 || type == ValueType::kInt64;
  const bool is_quoted_integer = is_integer && absl::SimpleAtoi(text, &number);
  const bool is_quoted_bool = type == ValueType::kBool && (text == "true" || text == "false");
  if (is_quoted_integer || is_quoted_bool) return "remove the quotes";
  if (std::string advice = LookalikeAdvice(text); !advice.empty()) return advice;
  if (expected.fields().empty()) return "";
  if (absl::StrContains(text, ':')) return "put a space after the colon";
  return absl::StrCat("write its fields, such as \"", expected.fields().front().name, ": ...\"");
}

}  // namespace

bool IsTypeMeta(const Schema& schema, absl::string_view key) {
  return !schema.api_version().empty() && (key == "kind" || key == "apiVersion");
}

std::string AdviseOnUnknownField(absl::Span<const FieldScope> scopes, absl::string_view key) {
  if (key.empty() || key.size() > 2 * kMaxShownBytes) return "";
  const Schema& schema = *scopes.back().schema;
  std::string advice = LookalikeAdvice(key);
  if (advice.empty()) advice = IfMiscased(schema, key);
  if (advice.empty()) advice = IfIndentedTooLittle(scopes.back(), key);
  if (advice.empty()) advice = IfIndentedTooFar(scopes, key);
  if (advice.empty()) advice = IfMisspelled(schema, key);
  if (advice.empty()) advice = IfLevelIsMissing(schema, key);
  return advice;
}

std::string AdviseOnWrongType(const Schema& field, const Json& value) {
  const Schema& expected = field.Innermost();
  if (value.is_string()) return AdviseOnText(expected, View(value.get_string()));
  if (value.is_array()) return HoldsObjects(field) ? "remove the leading dash" : "";
  if (expected.type() != ValueType::kString) return "";
  if (value.is_bool()) {
    return "put it in quotes, as YAML reads a bare yes, no, on, off, y, n, true or false as a "
           "boolean";
  }
  if (value.is_number()) return "put it in quotes";
  return field.type() == ValueType::kList ? "put it in quotes if it holds \": \"" : "";
}

std::string AdviseOnWrongShape(const Schema& collection, const Json& value) {
  if (value.is_string()) {
    if (std::string advice = LookalikeAdvice(View(value.get_string())); !advice.empty()) {
      return advice;
    }
  }
  if (collection.type() == ValueType::kMap) {
    return value.is_array() ? "write each entry as \"key: value\", with no leading dash"
                            : "write each entry as \"key: value\", with a space after the colon";
  }
  if (value.is_object() && !value.get_object().empty()) {
    if (std::string advice = LookalikeAdvice(View(value.get_object().begin()->key()));
        !advice.empty()) {
      return advice;
    }
  }
  return value.is_object() || HoldsObjects(collection) ? "start each item with \"- \""
                                                       : "put it in brackets: [a, b]";
}

std::string AdviseOnBlockInMap(const FieldScope& scope, const FieldSchema& map,
                               absl::string_view key) {
  return HasMember(*scope.schema, key)
             ? absl::StrCat("indent it less, to line up with \"", map.name, "\"")
             : "";
}

std::string DescribeValue(const Json& value) {
  if (value.is_object()) return "a map";
  if (value.is_array()) return "a list";
  if (value.is_null()) return "nothing";
  if (value.is_bool()) return absl::StrCat("the boolean ", WriteJson(value));
  if (value.is_number()) return absl::StrCat("the number ", WriteJson(value));
  const absl::string_view text = View(value.get_string());
  std::string description = "the string ";
  AppendJsonString(Truncate(text, kMaxShownBytes), description);
  return text.size() > kMaxShownBytes ? description + "..." : description;
}

}  // namespace pinnace
