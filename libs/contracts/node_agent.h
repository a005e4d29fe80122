#pragma once

#include <string>

#include <absl/strings/str_cat.h>
#include <absl/strings/string_view.h>

#include "pinnace/v1/node.pb.h"

// How the agent of a node that runs real containers is reached.
namespace pinnace {

inline constexpr char kAgentService[] = "pinnace.v1.Agent";

inline std::string AgentMethod(absl::string_view name) {
  return absl::StrCat("/", kAgentService, "/", name);
}

// The name in the agent's certificate. No DNS server knows it.
inline std::string AgentServerName(absl::string_view node) {
  return absl::StrCat(node, ".node.pinnace");
}

// Only an agent with containers to reach reports a port.
inline bool IsSimulatedNode(const v1::NodeStatus& status) {
  return status.daemon_endpoints().kubelet_endpoint().port() == 0;
}

}  // namespace pinnace
