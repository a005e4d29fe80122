#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/strings/string_view.h>

namespace pinnace::kubelet_agent {

// A set of Linux capabilities, with a bit for each one's number.
using Capabilities = uint64_t;

// Returns the runtime's spelling: "NET_RAW" for "net_raw" or "CAP_NET_RAW". The runtime would
// ignore a name with the prefix.
std::string CanonicalCapability(absl::string_view name);

// Returns the named capability, all of them for "ALL", or nothing if there is no such name.
std::optional<Capabilities> CapabilitiesNamed(absl::string_view name);

// Returns the capabilities that this process could pass on. The runtime beside it has the same.
Capabilities BoundingCapabilities();

}  // namespace pinnace::kubelet_agent
