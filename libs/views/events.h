#pragma once

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/object/object.h"

// Parts of an Event, read without parsing it.
namespace pinnace {

absl::string_view InvolvedUidOf(const Object& event);

// The two ways in which an Event says when it last happened: lastTimestamp, and
// series.lastObservedTime. Each is the Unix epoch if it is not set.
absl::Time LastTimestampOf(const Object& event);
absl::Time LastObservedTimeOf(const Object& event);

}  // namespace pinnace
