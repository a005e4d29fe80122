#pragma once

#include <compare>
#include <string>
#include <vector>

#include "pinnace/v1/pod.pb.h"

namespace pinnace {

// A port of a node, claimed by a pod.
struct HostPort {
  std::string ip;  // "0.0.0.0" for every address.
  std::string protocol;
  int port = 0;

  bool ConflictsWith(const HostPort& other) const;

  friend auto operator<=>(const HostPort&, const HostPort&) = default;
};

// Returns the host ports of a pod's containers and sidecars.
std::vector<HostPort> HostPortsOf(const v1::PodSpec& spec);

}  // namespace pinnace
