// The parts of a timestamp, in UTC or in a given zone, and the totals of a duration.
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/time/civil_time.h>
#include <absl/time/time.h>

#include "libs/base/text.h"
#include "libs/cel/functions/libraries.h"
#include "libs/cel/functions/standard/time_text.h"

namespace pinnace::cel {
namespace {

constexpr int64_t kNanosPerMilli = 1'000'000;

// Whether the system has a zone of this name. Abseil would open any path that it is given, and
// would remember every name for ever.
bool IsInstalledZone(absl::string_view name) {
  const auto fits_name = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("/_+-", c);
  };
  if (!absl::c_all_of(name, fits_name) || absl::StartsWith(name, "/") ||
      absl::StrContains(name, "//")) {
    return false;
  }
  const char* folder = std::getenv("TZDIR");
  std::error_code error;
  return std::filesystem::is_regular_file(
      absl::StrCat(folder == nullptr ? "/usr/share/zoneinfo" : folder, "/", name), error);
}

// Returns the seconds by which a zone, "-08:00" or "Europe/Paris", is ahead of UTC at a time.
std::optional<int64_t> OffsetOfZone(absl::string_view zone, int64_t seconds, Context& context) {
  if (IsOneOf(zone, {"", "UTC", "Local"})) return 0;
  const size_t colon = zone.find(':');
  if (colon != absl::string_view::npos) {
    int32_t hours = 0;
    int32_t minutes = 0;
    if (absl::c_any_of(zone, absl::ascii_isspace) ||
        !absl::SimpleAtoi(zone.substr(0, colon), &hours) ||
        !absl::SimpleAtoi(zone.substr(colon + 1), &minutes)) {
      return std::nullopt;
    }
    return int64_t{3600} * hours + int64_t{zone.front() == '-' ? -60 : 60} * minutes;
  }
  constexpr uint64_t kWorkOfFindingZone = 200;
  context.Work(kWorkOfFindingZone);
  absl::TimeZone named;
  if (!IsInstalledZone(zone) || !absl::LoadTimeZone(std::string(zone), &named)) return std::nullopt;
  return named.At(absl::FromUnixSeconds(seconds)).offset;
}

struct LocalTime {
  absl::CivilSecond civil;
  int32_t nanos;
};

template <int64_t (*Part)(LocalTime)>
Value GetPart(const Call& call) {
  const Timestamp time = call[0].timestamp();
  const absl::string_view zone = call.size() == 2 ? call[1].text() : "";
  const std::optional<int64_t> offset = OffsetOfZone(zone, time.seconds, call.context);
  if (!offset) return call.context.NewError("unknown time zone " + QuotedExcerpt(zone));
  return Value::Int(Part({absl::CivilSecond(1970) + (time.seconds + *offset), time.nanos}));
}

int64_t Year(LocalTime time) { return time.civil.year(); }
int64_t MonthFromZero(LocalTime time) { return time.civil.month() - 1; }
int64_t DayOfYearFromZero(LocalTime time) { return absl::GetYearDay(time.civil) - 1; }
int64_t DayFromZero(LocalTime time) { return time.civil.day() - 1; }
int64_t DayFromOne(LocalTime time) { return time.civil.day(); }
int64_t DaysSinceSunday(LocalTime time) {
  return (static_cast<int>(absl::GetWeekday(time.civil)) + 1) % 7;  // Abseil counts from Monday.
}
int64_t Hour(LocalTime time) { return time.civil.hour(); }
int64_t Minute(LocalTime time) { return time.civil.minute(); }
int64_t Second(LocalTime time) { return time.civil.second(); }
int64_t Millisecond(LocalTime time) { return time.nanos / kNanosPerMilli; }

template <int64_t kNanosPerUnit>
Value GetTotal(const Call& call) {
  return Value::Int(call[0].int64() / kNanosPerUnit);
}

}  // namespace

void AddTimeFunctions(FunctionTable& table) {
  const std::pair<absl::string_view, Implementation> parts[] = {
      {"getFullYear", GetPart<Year>},
      {"getMonth", GetPart<MonthFromZero>},
      {"getDayOfYear", GetPart<DayOfYearFromZero>},
      {"getDayOfMonth", GetPart<DayFromZero>},
      {"getDate", GetPart<DayFromOne>},
      {"getDayOfWeek", GetPart<DaysSinceSunday>},
      {"getHours", GetPart<Hour>},
      {"getMinutes", GetPart<Minute>},
      {"getSeconds", GetPart<Second>},
      {"getMilliseconds", GetPart<Millisecond>},
  };
  for (const auto& [name, get] : parts) {
    table.Add(absl::StrCat("timestamp.", name, "() -> int"), get);
    table.Add(absl::StrCat("timestamp.", name, "(string) -> int"), get);
  }
  table.Add("duration.getHours() -> int", GetTotal<3600 * kNanosPerSecond>);
  table.Add("duration.getMinutes() -> int", GetTotal<60 * kNanosPerSecond>);
  table.Add("duration.getSeconds() -> int", GetTotal<kNanosPerSecond>);
  table.Add("duration.getMilliseconds() -> int", GetTotal<kNanosPerMilli>);
}

}  // namespace pinnace::cel
