#pragma once

#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/catalog/kind_rules.h"
#include "libs/object/times.h"

// The columns and cells that the tables of `get` have in common.
namespace pinnace {

inline constexpr Column kNameColumn{"Name", "The name of the object."};
inline constexpr Column kAgeColumn{"Age", "How long ago the object was created."};

inline constexpr char kNoneCell[] = "<none>";
inline constexpr char kUnknownCell[] = "<unknown>";

// Returns `text`, or `if_empty` if the text is empty.
inline std::string CellOr(absl::string_view text, absl::string_view if_empty) {
  return std::string(text.empty() ? if_empty : text);
}

inline bool IsSet(const google::protobuf::Timestamp& time) {
  return time.seconds() != 0 || time.nanos() != 0;
}

// Returns the time from `since` to `now`, or "<unknown>" if `since` is not set.
inline std::string AgeCell(const google::protobuf::Timestamp& since, absl::Time now) {
  return IsSet(since) ? FormatAge(now - FromTimestamp(since)) : kUnknownCell;
}

}  // namespace pinnace
