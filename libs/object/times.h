#pragma once

#include <string>

#include <absl/time/time.h>
#include <google/protobuf/timestamp.pb.h>

namespace pinnace {

absl::Time FromTimestamp(const google::protobuf::Timestamp& timestamp);

// Most times in objects are whole seconds, which ToTimestamp() gives. A Lease's times and an
// Event's eventTime have microseconds, which ToMicroTimestamp() keeps.
google::protobuf::Timestamp ToTimestamp(absl::Time time);
google::protobuf::Timestamp ToMicroTimestamp(absl::Time time);

// Spells an age as kubectl prints it: "45s", "3m20s", "5h", "2d3h".
std::string FormatAge(absl::Duration age);

}  // namespace pinnace
