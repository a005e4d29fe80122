// Kubernetes' named formats: `format.dns1123Label().validate(text)` is none if the text is valid,
// and otherwise a list of what is wrong.
#include <iterator>
#include <string>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/cel/collections.h"
#include "libs/cel/functions/kubernetes/text_formats.h"
#include "libs/cel/functions/kubernetes/url.h"
#include "libs/cel/functions/libraries.h"
#include "libs/cel/functions/standard/regex.h"
#include "libs/checks/checks.h"
#include "libs/object/names.h"

namespace pinnace::cel {
namespace {

// The start of a name may end with a dash. Kubernetes then takes its last two characters for one
// letter.
template <TextCheck Check>
absl::string_view CheckAsPrefix(absl::string_view text) {
  if (text.size() < 2 || !absl::EndsWith(text, "-")) return Check(text);
  return Check(absl::StrCat(text.substr(0, text.size() - 2), "a"));
}

absl::string_view CheckUri(absl::string_view text) {
  return IsRequestUri(text) ? "" : "must be an absolute URL or path";
}
absl::string_view CheckUuid(absl::string_view text) {
  return IsUuidText(text) ? "" : "does not match the UUID format";
}
absl::string_view CheckBase64(absl::string_view text) {
  return IsBase64Text(text) ? "" : "invalid base64";
}
absl::string_view CheckDate(absl::string_view text) {
  return IsDateText(text) ? "" : "invalid date";
}
absl::string_view CheckDateTime(absl::string_view text) {
  return IsDateTimeText(text) ? "" : "invalid datetime";
}

struct NamedFormat final : Opaque {
  constexpr NamedFormat(absl::string_view name, TextCheck check, uint64_t pattern_size)
      : name(name), check(check), pattern_size(pattern_size) {}

  const Type& type() const override { return kFormatType; }
  Value Equals(const Opaque& other) const override { return Value::Bool(this == &other); }

  const absl::string_view name;
  const TextCheck check;
  const uint64_t pattern_size;  // Kubernetes charges as if for matching a pattern of this size.
};

constexpr NamedFormat kNamedFormats[] = {
    {"dns1123Label", CheckDnsLabel, 30},
    {"dns1123Subdomain", CheckDnsSubdomain, 60},
    {"dns1035Label", CheckDns1035Label, 30},
    {"dns1123LabelPrefix", CheckAsPrefix<CheckDnsLabel>, 30},
    {"dns1123SubdomainPrefix", CheckAsPrefix<CheckDnsSubdomain>, 60},
    {"dns1035LabelPrefix", CheckAsPrefix<CheckDns1035Label>, 30},
    {"qualifiedName", CheckLabelKey, 60},
    {"labelValue", CheckLabelValue, 40},
    {"uri", CheckUri, 1103},
    {"uuid", CheckUuid, 70},
    {"byte", CheckBase64, 84},
    {"date", CheckDate, 71},
    {"datetime", CheckDateTime, 71},
};

Value FindNamedFormat(const Call& call) {
  for (const NamedFormat& format : kNamedFormats) {
    if (format.name == call[0].text()) return call.context.NewOptional(Value::Of(format));
  }
  return Value::None();
}

Value ValidateFormat(const Call& call) {
  const absl::string_view complaint = call.As<NamedFormat>(0).check(call[1].text());
  if (complaint.empty()) return Value::None();
  return call.context.NewOptional(NewList({Value::String(complaint)}, call.context));
}

constexpr CostRule kValidateCost = {
    [](Operands operands) {
      constexpr double kPatternSize = 128;
      return CallEstimate{
          Scale(Traversal(operands[1].size.max), kPatternSize * kCostPerPatternCharacter)};
    },
    [](const Call& call) {
      return MatchCost(ActualSize(call[1]), call.As<NamedFormat>(0).pattern_size);
    },
};

// Adds a function without arguments for each format.
template <size_t... kIndex>
void AddFormatConstants(FunctionTable& table, std::index_sequence<kIndex...> /*indexes*/) {
  (table.Add(absl::StrCat("format::", kNamedFormats[kIndex].name, "() -> Format"),
             [](const Call&) { return Value::Of(kNamedFormats[kIndex]); }),
   ...);
}

}  // namespace

void AddNamedFormats(FunctionTable& table) {
  AddFormatConstants(table, std::make_index_sequence<std::size(kNamedFormats)>());
  table.Add("format::named(string) -> optional(Format)", FindNamedFormat);
  table.Add("Format.validate(string) -> optional(list(string))", ValidateFormat, kValidateCost);
}

}  // namespace pinnace::cel
