#include "libs/structural/schema_duration.h"

#include <re2/re2.h>

#include <array>
#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include "libs/cel/functions/standard/time_text.h"

namespace pinnace {
namespace {

struct DurationUnit {
  std::array<absl::string_view, 2> symbols;
  absl::string_view stem;  // Any word that begins with this names the unit too.
  uint64_t nanos;
};

constexpr uint64_t kNanosPerHour = 3600 * cel::kNanosPerSecond;
constexpr DurationUnit kDurationUnits[] = {
    {{"ns"}, "nano", 1},
    {{"us", "µs"}, "micro", 1'000},
    {{"ms"}, "milli", 1'000'000},
    {{"s"}, "sec", cel::kNanosPerSecond},
    {{"m"}, "min", 60 * cel::kNanosPerSecond},
    {{"h", "hr"}, "hour", kNanosPerHour},
    {{"d"}, "day", 24 * kNanosPerHour},
    {{"w", "wk"}, "week", kNanosPerHour * 24 * 7},
};

}  // namespace

std::optional<int64_t> ParseSchemaDuration(absl::string_view text) {
  if (const std::optional<int64_t> nanos = cel::ParseDuration(text)) return nanos;
  static const re2::LazyRE2 kTerm = {R"((\d+)\s*([[:alpha:]µ]+))"};
  std::optional<uint64_t> total;  // As in Kubernetes, a sum that is too large wraps around.
  re2::StringPiece rest(text.data(), text.size());
  std::string digits;
  std::string word;
  while (RE2::FindAndConsume(&rest, *kTerm, &digits, &word)) {
    int64_t count = 0;
    if (!absl::SimpleAtoi(digits, &count)) return std::nullopt;
    absl::AsciiStrToLower(&word);
    for (const DurationUnit& unit : kDurationUnits) {
      if (absl::c_linear_search(unit.symbols, word) || absl::StartsWith(word, unit.stem)) {
        total = total.value_or(0) + static_cast<uint64_t>(count) * unit.nanos;
      }
    }
  }
  if (!total) return std::nullopt;
  return static_cast<int64_t>(*total);
}

}  // namespace pinnace
