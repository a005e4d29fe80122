#pragma once

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/object/object.h"

// Parts of an Event, read without parsing it.
namespace pinnace {

// Returns involvedObject.uid.
absl::string_view InvolvedUidOf(const Object& event);

// An Event has two ways to say when it last happened: lastTimestamp, and series.lastObservedTime.
// These functions return the Unix epoch for a time that is not set.
absl::Time LastTimestampOf(const Object& event);
absl::Time LastObservedTimeOf(const Object& event);

}  // namespace pinnace
