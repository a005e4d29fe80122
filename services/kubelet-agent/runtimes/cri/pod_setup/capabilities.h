#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/strings/string_view.h>

namespace pinnace::kubelet_agent {

// A set of Linux capabilities, with a bit for each one's number.
using Capabilities = uint64_t;

// The runtime's spelling: "NET_RAW" for "net_raw" or "CAP_NET_RAW". It would ignore the latter.
std::string CanonicalCapability(absl::string_view name);

// One capability, or all for "ALL". Nothing if there is no such name.
std::optional<Capabilities> CapabilitiesNamed(absl::string_view name);

// Those that this process could pass on, and so the runtime beside it too.
Capabilities BoundingCapabilities();

}  // namespace pinnace::kubelet_agent
