#include "libs/cel/functions/standard/time_text.h"

#include <charconv>
#include <cstdlib>
#include <iterator>
#include <limits>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <absl/time/civil_time.h>
#include <absl/time/time.h>

namespace pinnace::cel {
namespace {

// Takes the fields of a time from the start of a text, and remembers whether one was wrong.
class TimeReader {
 public:
  explicit TimeReader(absl::string_view text) : rest_(text) {}

  bool done() const { return valid_ && rest_.empty(); }
  bool Accept(absl::string_view mark) { return absl::ConsumePrefix(&rest_, mark); }
  void Expect(absl::string_view mark) { valid_ = Accept(mark) && valid_; }

  int Number(size_t min_digits, size_t max_digits, int max) {
    int number = 0;
    size_t digits = 0;
    for (; digits < max_digits && AtDigit(); ++digits) number = number * 10 + TakeDigit();
    valid_ = valid_ && digits >= min_digits && number <= max;
    return number;
  }

  // Returns the seconds from 1970 to the date.
  int64_t Date() {
    const int year = Number(4, 4, 9999);
    Expect("-");
    const int month = Number(2, 2, 12);
    Expect("-");
    const int day = Number(2, 2, 31);
    const absl::CivilSecond midnight(year, month, day);
    valid_ = valid_ && midnight.month() == month && midnight.day() == day;
    return midnight - absl::CivilSecond(1970);
  }

  // Returns the nanoseconds of a fraction, whose digits after the ninth are dropped.
  int32_t Fraction() {
    valid_ = valid_ && AtDigit();
    int32_t nanos = 0;
    for (int32_t weight = kNanosPerSecond / 10; AtDigit(); weight /= 10) {
      nanos += weight * TakeDigit();
    }
    return nanos;
  }

  int OffsetInMinutes() {
    if (Accept("Z")) return 0;
    const bool is_west = Accept("-");
    if (!is_west) Expect("+");
    const int hours = Number(2, 2, 24);
    Expect(":");
    const int minutes = hours * 60 + Number(2, 2, 60);
    return is_west ? -minutes : minutes;
  }

 private:
  bool AtDigit() const { return !rest_.empty() && absl::ascii_isdigit(rest_.front()); }
  int TakeDigit() {
    const int digit = rest_.front() - '0';
    rest_.remove_prefix(1);
    return digit;
  }

  absl::string_view rest_;
  bool valid_ = true;
};

}  // namespace

Value TimestampInRange(Timestamp time) {
  const bool in_range = time.seconds >= kFirstSecond && time.seconds <= kLastSecond;
  return in_range ? Value::Of(time) : Value::Error("timestamp overflow");
}

std::optional<Timestamp> ParseTimestamp(absl::string_view rfc3339) {
  TimeReader reader(rfc3339);
  Timestamp time = {.seconds = reader.Date()};
  reader.Expect("T");
  time.seconds += int64_t{3600} * reader.Number(1, 2, 23);
  reader.Expect(":");
  time.seconds += int64_t{60} * reader.Number(2, 2, 59);
  reader.Expect(":");
  time.seconds += reader.Number(2, 2, 59);
  if (reader.Accept(".") || reader.Accept(",")) time.nanos = reader.Fraction();
  time.offset_minutes = static_cast<int16_t>(reader.OffsetInMinutes());
  time.seconds -= int64_t{60} * time.offset_minutes;
  if (!reader.done()) return std::nullopt;
  return time;
}

std::optional<Timestamp> ParseDate(absl::string_view text) {
  TimeReader reader(text);
  const Timestamp midnight = {.seconds = reader.Date()};
  if (!reader.done()) return std::nullopt;
  return midnight;
}

std::string FormatTimestamp(Timestamp time) {
  const absl::Time local = absl::FromUnixSeconds(time.seconds) + absl::Nanoseconds(time.nanos) +
                           absl::Minutes(time.offset_minutes);
  const std::string text = absl::FormatTime("%E4Y-%m-%dT%H:%M:%E*S", local, absl::UTCTimeZone());
  if (time.offset_minutes == 0) return text + "Z";
  const int minutes = std::abs(time.offset_minutes);
  return absl::StrCat(text, time.offset_minutes < 0 ? "-" : "+",
                      absl::Dec(minutes / 60, absl::kZeroPad2), ":",
                      absl::Dec(minutes % 60, absl::kZeroPad2));
}

std::optional<int64_t> ParseDuration(absl::string_view text) {
  // Go also knows both of Unicode's signs for micro.
  const std::string ascii = absl::StrReplaceAll(text, {{"\u00b5", "u"}, {"\u03bc", "u"}});
  absl::Duration duration;
  if (!absl::ParseDuration(ascii, &duration) ||
      duration < absl::Nanoseconds(std::numeric_limits<int64_t>::min()) ||
      duration > absl::Nanoseconds(std::numeric_limits<int64_t>::max())) {
    return std::nullopt;
  }
  return absl::ToInt64Nanoseconds(duration);
}

std::string FormatDuration(int64_t nanos) {
  const int64_t whole_seconds = nanos / kNanosPerSecond;
  const double seconds =
      static_cast<double>(whole_seconds) + static_cast<double>(nanos % kNanosPerSecond) / 1e9;
  char digits[64];
  char* end = std::to_chars(digits, std::end(digits), seconds, std::chars_format::fixed).ptr;
  return std::string(digits, end) + "s";
}

}  // namespace pinnace::cel
