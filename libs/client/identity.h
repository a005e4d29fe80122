#pragma once

#include <string>
#include <vector>

namespace pinnace {

// Who a caller has proved to be, by certificate or token.
struct Identity {
  enum class Role { kAnonymous, kAdmin, kApiServer, kControllerManager, kScheduler, kAgent };

  Role role = Role::kAnonymous;
  std::string name;
  // The nodes that an agent hosts, sorted. The agent may touch only these nodes and their pods.
  std::vector<std::string> nodes;
};

}  // namespace pinnace
