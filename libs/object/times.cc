#include "libs/object/times.h"

#include <cstdint>

#include <absl/strings/str_cat.h>

namespace pinnace {

absl::Time FromTimestamp(const google::protobuf::Timestamp& timestamp) {
  return absl::FromUnixSeconds(timestamp.seconds()) + absl::Nanoseconds(timestamp.nanos());
}

google::protobuf::Timestamp ToTimestamp(absl::Time time) {
  google::protobuf::Timestamp timestamp;
  timestamp.set_seconds(absl::ToUnixSeconds(time));
  return timestamp;
}

google::protobuf::Timestamp ToMicroTimestamp(absl::Time time) {
  google::protobuf::Timestamp timestamp = ToTimestamp(time);
  const int64_t micros = absl::ToInt64Microseconds(time - FromTimestamp(timestamp));
  timestamp.set_nanos(static_cast<int32_t>(micros * 1000));
  return timestamp;
}

std::string FormatAge(absl::Duration age) {
  constexpr int64_t kMinute = 60;
  constexpr int64_t kHour = 60 * kMinute;
  constexpr int64_t kDay = 24 * kHour;
  constexpr int64_t kYear = 365 * kDay;
  // An age under a band's `below` is a count of the band's unit. If the band has a small unit, the
  // remainder follows in that unit.
  constexpr struct {
    int64_t below, unit;
    const char* name;
    int64_t small_unit;
    const char* small_name;
  } kBands[] = {
      {2 * kMinute, 1, "s"},     {10 * kMinute, kMinute, "m", 1, "s"},
      {3 * kHour, kMinute, "m"}, {8 * kHour, kHour, "h", kMinute, "m"},
      {2 * kDay, kHour, "h"},    {8 * kDay, kDay, "d", kHour, "h"},
      {2 * kYear, kDay, "d"},    {8 * kYear, kYear, "y", kDay, "d"},
  };
  const int64_t seconds = absl::ToInt64Seconds(age);
  if (seconds < 0) {
    return seconds < -1 ? "<invalid>" : "0s";  // Clocks may differ a little.
  }
  for (const auto& band : kBands) {
    if (seconds >= band.below) continue;
    std::string text = absl::StrCat(seconds / band.unit, band.name);
    const int64_t remainder = band.small_unit == 0 ? 0 : seconds % band.unit / band.small_unit;
    if (remainder > 0) absl::StrAppend(&text, remainder, band.small_name);
    return text;
  }
  return absl::StrCat(seconds / kYear, "y");
}

}  // namespace pinnace
