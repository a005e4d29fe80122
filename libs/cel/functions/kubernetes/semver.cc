// Kubernetes' functions on semantic versions, as semver.org 2.0.0 defines them.
#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/cel/functions/libraries.h"

namespace pinnace::cel {
namespace {

// One of the dotted parts of a pre-release. Numbers come before words.
struct Identifier {
  friend std::strong_ordering operator<=>(const Identifier&, const Identifier&) = default;

  std::string word;  // Empty for a number.
  uint64_t number = 0;
};

// The members are in the order of their precedence. The build has none, and is not kept.
struct Version {
  friend std::strong_ordering operator<=>(const Version&, const Version&) = default;

  std::array<uint64_t, 3> numbers{};
  bool is_release = true;
  std::vector<Identifier> pre_release;
};

bool ParseVersionNumber(absl::string_view digits, uint64_t& number) {
  const bool has_leading_zero = digits.size() > 1 && digits.front() == '0';
  return absl::c_all_of(digits, absl::ascii_isdigit) && !has_leading_zero &&
         absl::SimpleAtoi(digits, &number);
}

bool IsIdentifier(absl::string_view text) {
  return !text.empty() &&
         absl::c_all_of(text, [](char c) { return absl::ascii_isalnum(c) || c == '-'; });
}

// Removes `mark` and all that follows it from `text`, and returns the dotted parts of that.
std::vector<absl::string_view> CutIdentifiers(absl::string_view& text, char mark) {
  const size_t position = text.find(mark);
  if (position == absl::string_view::npos) return {};
  const absl::string_view tail = text.substr(position + 1);
  text = text.substr(0, position);
  return absl::StrSplit(tail, '.');
}

std::optional<Version> ParseVersion(absl::string_view text) {
  if (!absl::c_all_of(CutIdentifiers(text, '+'), IsIdentifier)) return std::nullopt;
  Version version;
  for (const absl::string_view part : CutIdentifiers(text, '-')) {
    Identifier& identifier = version.pre_release.emplace_back();
    if (!IsIdentifier(part)) return std::nullopt;
    if (!absl::c_all_of(part, absl::ascii_isdigit)) {
      identifier.word = std::string(part);
    } else if (!ParseVersionNumber(part, identifier.number)) {
      return std::nullopt;
    }
  }
  version.is_release = version.pre_release.empty();
  const std::vector<absl::string_view> numbers = absl::StrSplit(text, '.');
  if (numbers.size() != version.numbers.size()) return std::nullopt;
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (!ParseVersionNumber(numbers[i], version.numbers[i])) return std::nullopt;
  }
  return version;
}

// Drops a leading "v" and leading zeros, and fills in a missing minor or patch: v01.2 is 1.2.0.
std::string NormalizeVersion(absl::string_view text) {
  absl::ConsumePrefix(&text, "v");
  std::vector<std::string> parts = absl::StrSplit(text, absl::MaxSplits('.', 2));
  for (std::string& part : parts) {
    if (part.size() < 2) continue;
    part.erase(0, part.find_first_not_of('0'));
    if (part.empty() || !absl::ascii_isdigit(part.front())) part.insert(0, 1, '0');
  }
  parts.resize(3, "0");
  return absl::StrJoin(parts, ".");
}

struct SemverValue final : Opaque {
  SemverValue(Version version, size_t text_size)
      : version(std::move(version)), text_size(text_size) {}

  const Type& type() const override { return kSemverType; }
  Value Equals(const Opaque& other) const override {
    return Value::Bool(version == static_cast<const SemverValue&>(other).version);
  }
  size_t bytes() const override { return text_size; }

  const Version version;
  const size_t text_size;
};

// Parses the first argument, which is normalized first if the second is true.
std::optional<Version> ParseVersionArgument(const Call& call) {
  const absl::string_view text = call[0].text();
  if (!call.context.Work(text.size())) return std::nullopt;
  const bool normalizes = call.size() == 2 && call[1].boolean();
  return normalizes ? ParseVersion(NormalizeVersion(text)) : ParseVersion(text);
}

Value SemverOfString(const Call& call) {
  const absl::string_view text = call[0].text();
  std::optional<Version> version = ParseVersionArgument(call);
  if (!version) return call.context.NewError(QuotedExcerpt(text) + " is not a semantic version");
  call.context.CountBytes(text.size() + version->pre_release.size() * sizeof(Identifier));
  return Value::Of(call.context.New<SemverValue>(*std::move(version), text.size()));
}

Value IsSemver(const Call& call) { return Value::Bool(ParseVersionArgument(call).has_value()); }

template <size_t kIndex>
Value VersionNumber(const Call& call) {
  return Value::Int(static_cast<int64_t>(call.As<SemverValue>(0).version.numbers[kIndex]));
}

int CompareVersions(const Call& call) {
  const std::strong_ordering order =
      call.As<SemverValue>(0).version <=> call.As<SemverValue>(1).version;
  if (std::is_eq(order)) return 0;
  return std::is_lt(order) ? -1 : 1;
}

}  // namespace

void AddSemverFunctions(FunctionTable& table) {
  table.Add("semver(string) -> Semver", SemverOfString, kParseStringCost);
  table.Add("semver(string, bool) -> Semver", SemverOfString, kParseStringCost);
  table.Add("isSemver(string) -> bool", IsSemver, kParseStringCost);
  table.Add("isSemver(string, bool) -> bool", IsSemver, kParseStringCost);
  table.Add("Semver.major() -> int", VersionNumber<0>);
  table.Add("Semver.minor() -> int", VersionNumber<1>);
  table.Add("Semver.patch() -> int", VersionNumber<2>);
  table.Add("Semver.compareTo(Semver) -> int",
            [](const Call& call) { return Value::Int(CompareVersions(call)); });
  table.Add("Semver.isGreaterThan(Semver) -> bool",
            [](const Call& call) { return Value::Bool(CompareVersions(call) > 0); });
  table.Add("Semver.isLessThan(Semver) -> bool",
            [](const Call& call) { return Value::Bool(CompareVersions(call) < 0); });
}

}  // namespace pinnace::cel
