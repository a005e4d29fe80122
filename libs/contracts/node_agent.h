#pragma once

#include <string>

#include <absl/strings/str_cat.h>
#include <absl/strings/string_view.h>

#include "pinnace/v1/node.pb.h"

// How the agent of a node that runs real containers is reached.
namespace pinnace {

inline constexpr char kAgentService[] = "pinnace.v1.Agent";

// Returns the full gRPC name of a method of the agent's service.
inline std::string AgentMethod(absl::string_view name) {
  return absl::StrCat("/", kAgentService, "/", name);
}

// Returns the name in the certificate of a node's agent. No DNS server knows that name.
inline std::string AgentServerName(absl::string_view node) {
  return absl::StrCat(node, ".node.pinnace");
}

// Whether a node's pods are simulated. Only an agent that runs real containers reports a port.
inline bool IsSimulatedNode(const v1::NodeStatus& status) {
  return status.daemon_endpoints().kubelet_endpoint().port() == 0;
}

}  // namespace pinnace
