#pragma once

#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/object/object.h"

// Changes to a Lease that do not parse it.
namespace pinnace {

// The serialised Lease `lease`, with `time` as its spec.renewTime.
std::string WithRenewTime(absl::string_view lease, absl::Time time);

}  // namespace pinnace
