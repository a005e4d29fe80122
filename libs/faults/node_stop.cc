#include "libs/faults/node_stop.h"

#include <utility>

#include <absl/strings/str_format.h>

#include "libs/object/wire.h"

namespace pinnace {
namespace {

// Formats a time to the nanosecond, since a stop may follow a boot at once.
std::string FormatInstant(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E*SZ", time, absl::UTCTimeZone());
}

// Returns the infinite past for text that is not a finite time.
absl::Time ParseInstant(absl::string_view text) {
  absl::Time time;
  const bool valid = !text.empty() && absl::ParseTime(absl::RFC3339_full, text, &time, nullptr) &&
                     time != absl::InfiniteFuture();
  return valid ? time : absl::InfinitePast();
}

}  // namespace

void MarkStopped(v1::Node& node, absl::Time now) {
  (*node.mutable_metadata()->mutable_annotations())[kStoppedAtAnnotation] = FormatInstant(now);
}

Write WriteToMarkStopped(const Object& node, absl::Time now) {
  Write::Patch patch{.json = absl::StrFormat(R"({"metadata":{"annotations":{"%s":"%s"}}})",
                                             kStoppedAtAnnotation, FormatInstant(now))};
  return {.kind = &kinds::kNode, .key = node.key(), .action = std::move(patch)};
}

absl::Time StoppedAt(const Object& node) {
  return ParseInstant(node.Annotation(kStoppedAtAnnotation).value_or(""));
}

absl::string_view BootIdOf(const Object& node) {
  return wire::Bytes(node.status_bytes(), {v1::NodeStatus::kNodeInfoFieldNumber,
                                           v1::NodeSystemInfo::kBootIdFieldNumber});
}

std::string BootIdAt(absl::Time booted) {
  return booted == absl::InfinitePast() ? "" : FormatInstant(booted);
}

absl::Time BootedAt(const Object& node) { return ParseInstant(BootIdOf(node)); }

}  // namespace pinnace
