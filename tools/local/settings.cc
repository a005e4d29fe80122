#include "tools/local/settings.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/contracts/numbered_node.h"
#include "libs/faults/node_stop.h"
#include "libs/object/well_known.h"

namespace pinnace::local {
namespace {

// A longer number in a node's name might overflow, so such a node does not count as numbered.
constexpr size_t kMaxNodeNumberDigits = 8;

// Returns N for the name "node-N", and 0 for any other name.
int NodeNumberOf(absl::string_view name) {
  if (!absl::ConsumePrefix(&name, "node-") || name.size() > kMaxNodeNumberDigits) return 0;
  int number = 0;
  return absl::SimpleAtoi(name, &number) ? number : 0;
}

// Returns the first of agent-1, agent-2 and so on that is not full, and adds it if need be.
AgentSettings& SharedAgentWithRoom(Settings& settings) {
  for (int number = 1;; ++number) {
    const std::string name = absl::StrCat("agent-", number);
    const auto agent = std::ranges::find(settings.agents, name, &AgentSettings::name);
    if (agent == settings.agents.end()) return settings.agents.emplace_back(AgentSettings{name});
    if (agent->nodes.size() < kMaxNodesPerAgent) return *agent;
  }
}

}  // namespace

bool IsApiServer(const std::string& process) {
  return process == kApiServerName || process == SecondOf(kApiServerName);
}

std::vector<std::string> Settings::ProcessesOf(const std::string& service) const {
  if (second_ports) return {service, SecondOf(service)};
  return {service};
}

std::vector<std::string> Settings::EtcdMembers() const {
  std::vector<std::string> names(etcd.client_ports.size());
  for (size_t i = 0; i < names.size(); ++i) names[i] = EtcdMemberName(i);
  return names;
}

std::vector<std::string> Settings::ControlPlane() const {
  std::vector<std::string> names;
  for (const char* service : {kApiServerName, kControllerManagerName, kSchedulerName}) {
    absl::c_move(ProcessesOf(service), std::back_inserter(names));
  }
  absl::c_move(EtcdMembers(), std::back_inserter(names));
  return names;
}

bool Settings::HasProcess(const std::string& name) const {
  return absl::c_linear_search(ControlPlane(), name) ||
         std::ranges::count(agents, name, &AgentSettings::name) > 0;
}

const AgentSettings* Settings::AgentOf(absl::string_view node) const {
  for (const AgentSettings& agent : agents) {
    for (const v1::Node& candidate : agent.nodes) {
      if (candidate.metadata().name() == node) return &agent;
    }
  }
  return nullptr;
}

std::vector<std::string> Settings::NodeNames() const {
  std::vector<std::string> names;
  for (const AgentSettings& agent : agents) {
    for (const v1::Node& node : agent.nodes) names.push_back(node.metadata().name());
  }
  return names;
}

int Settings::NextNodeNumber() const {
  int highest = 0;
  for (const std::string& name : NodeNames()) highest = std::max(highest, NodeNumberOf(name));
  return highest + 1;
}

void Settings::AddNodes(std::vector<v1::Node> nodes) {
  const bool stays_small = NodeNames().size() + nodes.size() <= kMaxNodesWithOwnAgent;
  for (v1::Node& node : nodes) {
    const std::string& name = node.metadata().name();
    if (stays_small && !HasProcess(name)) {
      AgentSettings& own_agent = agents.emplace_back(AgentSettings{.name = name});
      own_agent.nodes.push_back(std::move(node));
    } else {
      SharedAgentWithRoom(*this).nodes.push_back(std::move(node));
    }
  }
}

void Settings::RemoveNodes(const std::vector<std::string>& names) {
  const absl::flat_hash_set<std::string> removed(names.begin(), names.end());
  for (AgentSettings& agent : agents) {
    std::erase_if(agent.nodes,
                  [&](const v1::Node& node) { return removed.contains(node.metadata().name()); });
  }
  std::erase_if(agents, [](const AgentSettings& agent) { return agent.nodes.empty(); });
}

void Settings::MarkStopped(const std::vector<std::string>& names, absl::Time now) {
  const absl::flat_hash_set<std::string> stopped(names.begin(), names.end());
  for (AgentSettings& agent : agents) {
    for (v1::Node& node : agent.nodes) {
      if (stopped.contains(node.metadata().name())) pinnace::MarkStopped(node, now);
    }
  }
}

std::vector<std::string> Settings::Resize(int count) {
  const std::vector<std::string> names = NodeNames();
  const absl::flat_hash_set<std::string> present(names.begin(), names.end());
  std::vector<v1::Node> added;
  std::vector<std::string> removed;
  const int first = std::min(count, node_count) + 1;
  const int last = std::max(count, node_count);
  for (int number = first; number <= last; ++number) {
    v1::Node node = NumberedNode(number);
    const bool is_wanted = number <= count;
    const bool exists = present.contains(node.metadata().name());
    if (exists && !is_wanted) {
      removed.push_back(node.metadata().name());
    } else if (!exists && is_wanted) {
      added.push_back(std::move(node));
    }
  }
  RemoveNodes(removed);
  AddNodes(std::move(added));
  node_count = count;
  return removed;
}

}  // namespace pinnace::local
