#pragma once

#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

// Changes to a Lease that do not parse it.
namespace pinnace {

// Returns the serialised Lease `lease` with `time` as its spec.renewTime.
std::string WithRenewTime(absl::string_view lease, absl::Time time);

}  // namespace pinnace
