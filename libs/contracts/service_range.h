#pragma once

#include "libs/base/ip_address.h"

namespace pinnace {

// The range from which the api-server allocates cluster IPs, and which each node's rules intercept.
inline constexpr Ipv4Range kServiceRange = {Ipv4Address::Of(10, 96, 0, 0), 16};

}  // namespace pinnace
