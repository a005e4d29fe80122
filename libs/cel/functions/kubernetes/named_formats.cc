// Kubernetes' named formats: `format.dns1123Label().validate(text)` is none if the text is valid,
// and otherwise a list of what is wrong.
#include <re2/re2.h>

#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/cel/collections.h"
#include "libs/cel/functions/kubernetes/text_formats.h"
#include "libs/cel/functions/kubernetes/url.h"
#include "libs/cel/functions/libraries.h"
#include "libs/cel/functions/standard/regex.h"

namespace pinnace::cel {
namespace {

using Complaints = std::vector<std::string>;
using Validator = void (*)(absl::string_view text, Complaints& complaints);

// A name can be both too long and misspelled, and then gets a complaint for each.
struct NameSyntax {
  size_t max_length;
  re2::LazyRE2 pattern;
  absl::string_view spelling;
};

const NameSyntax kDnsLabel = {63,
                              {"[a-z0-9]([-a-z0-9]*[a-z0-9])?"},
                              "must consist of lower case letters, digits and '-', and start and "
                              "end with a letter or a digit"};
const NameSyntax kDns1035Label = {63,
                                  {"[a-z]([-a-z0-9]*[a-z0-9])?"},
                                  "must consist of lower case letters, digits and '-', start with "
                                  "a letter, and end with a letter or a digit"};
const NameSyntax kDnsSubdomain = {
    253,
    {R"([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)"},
    "must consist of lower case letters, digits, '-' and '.', and each dotted part must start and "
    "end with a letter or a digit"};
const NameSyntax kLabelText = {63,
                               {"[[:alnum:]]([-_.[:alnum:]]*[[:alnum:]])?"},
                               "must consist of letters, digits, '-', '_' and '.', and start and "
                               "end with a letter or a digit"};

template <const NameSyntax& kSyntax>
void ValidateName(absl::string_view text, Complaints& complaints) {
  if (text.size() > kSyntax.max_length) {
    complaints.push_back(absl::StrCat("must be no more than ", kSyntax.max_length, " characters"));
  }
  if (!RE2::FullMatch({text.data(), text.size()}, *kSyntax.pattern)) {
    complaints.emplace_back(kSyntax.spelling);
  }
}

// The start of a name may end with a dash. Kubernetes then takes its last two characters for one
// letter.
template <const NameSyntax& kSyntax>
void ValidateNamePrefix(absl::string_view text, Complaints& complaints) {
  std::string name(text);
  if (name.size() > 1 && name.back() == '-') name.replace(name.size() - 2, 2, "a");
  ValidateName<kSyntax>(name, complaints);
}

void ValidateLabelValue(absl::string_view text, Complaints& complaints) {
  if (!text.empty()) ValidateName<kLabelText>(text, complaints);
}

void ValidateQualifiedName(absl::string_view text, Complaints& complaints) {
  const size_t slash = text.find('/');
  if (slash != text.rfind('/')) {
    complaints.emplace_back("must have at most one '/'");
    return;
  }
  if (slash != absl::string_view::npos) {
    ValidateName<kDnsSubdomain>(text.substr(0, slash), complaints);
    text.remove_prefix(slash + 1);
  }
  if (text.empty()) complaints.emplace_back("name part must be non-empty");
  ValidateName<kLabelText>(text, complaints);
}

void ValidateUri(absl::string_view text, Complaints& complaints) {
  if (!IsRequestUri(text)) complaints.emplace_back("must be an absolute URL or path");
}
void ValidateUuid(absl::string_view text, Complaints& complaints) {
  if (!IsUuidText(text)) complaints.emplace_back("does not match the UUID format");
}
void ValidateBase64(absl::string_view text, Complaints& complaints) {
  if (!IsBase64Text(text)) complaints.emplace_back("invalid base64");
}
void ValidateDate(absl::string_view text, Complaints& complaints) {
  if (!IsDateText(text)) complaints.emplace_back("invalid date");
}
void ValidateDateTime(absl::string_view text, Complaints& complaints) {
  if (!IsDateTimeText(text)) complaints.emplace_back("invalid datetime");
}

struct NamedFormat final : Opaque {
  constexpr NamedFormat(absl::string_view name, Validator validate, uint64_t pattern_size)
      : name(name), validate(validate), pattern_size(pattern_size) {}

  const Type& type() const override { return kFormatType; }
  Value Equals(const Opaque& other) const override { return Value::Bool(this == &other); }

  const absl::string_view name;
  const Validator validate;
  const uint64_t pattern_size;  // Kubernetes charges as if for matching a pattern of this size.
};

constexpr NamedFormat kNamedFormats[] = {
    {"dns1123Label", ValidateName<kDnsLabel>, 30},
    {"dns1123Subdomain", ValidateName<kDnsSubdomain>, 60},
    {"dns1035Label", ValidateName<kDns1035Label>, 30},
    {"dns1123LabelPrefix", ValidateNamePrefix<kDnsLabel>, 30},
    {"dns1123SubdomainPrefix", ValidateNamePrefix<kDnsSubdomain>, 60},
    {"dns1035LabelPrefix", ValidateNamePrefix<kDns1035Label>, 30},
    {"qualifiedName", ValidateQualifiedName, 60},
    {"labelValue", ValidateLabelValue, 40},
    {"uri", ValidateUri, 1103},
    {"uuid", ValidateUuid, 70},
    {"byte", ValidateBase64, 84},
    {"date", ValidateDate, 71},
    {"datetime", ValidateDateTime, 71},
};

Value FindNamedFormat(const Call& call) {
  for (const NamedFormat& format : kNamedFormats) {
    if (format.name == call[0].text()) return call.context.NewOptional(Value::Of(format));
  }
  return Value::None();
}

Value ValidateFormat(const Call& call) {
  Complaints complaints;
  call.As<NamedFormat>(0).validate(call[1].text(), complaints);
  if (complaints.empty()) return Value::None();
  std::vector<Value> items;
  for (const std::string& complaint : complaints) {
    items.push_back(call.context.NewString(complaint));
  }
  return call.context.NewOptional(NewList(items, call.context));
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
