#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/strings/string_view.h>

#include "libs/cel/value.h"

// Timestamps and durations as text, as Go reads and writes them.
//
//   ParseDuration("1m30.5s")                      // 90'500'000'000
//   FormatDuration(90'500'000'000)                // "90.5s"
//   ParseTimestamp("1970-01-01T01:00:00+01:00")   // {.seconds = 0, .offset_minutes = 60}
namespace pinnace::cel {

inline constexpr int64_t kNanosPerSecond = 1'000'000'000;
inline constexpr int64_t kFirstSecond = -62'135'596'800;  // The start of the year 1.
inline constexpr int64_t kLastSecond = 253'402'300'799;   // The end of the year 9999.

// Returns the timestamp as a value, or an error if it is outside the years that CEL allows.
Value TimestampInRange(Timestamp time);

std::optional<Timestamp> ParseTimestamp(absl::string_view rfc3339);
std::optional<Timestamp> ParseDate(absl::string_view text);  // "2024-02-29", at midnight in UTC.
std::string FormatTimestamp(Timestamp time);

// A duration is a number of nanoseconds. Its largest unit is the hour.
std::optional<int64_t> ParseDuration(absl::string_view text);
std::string FormatDuration(int64_t nanos);

}  // namespace pinnace::cel
