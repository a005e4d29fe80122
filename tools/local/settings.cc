#include "tools/local/settings.h"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <iterator>
#include <utility>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <boost/json.hpp>

#include "libs/codec/object_json.h"
#include "libs/contracts/numbered_node.h"
#include "libs/faults/node_stop.h"
#include "libs/object/names.h"
#include "libs/object/well_known.h"
#include "libs/text/json.h"

namespace pinnace::local {
namespace {

namespace json = boost::json;

// Only a cluster on etcd needs version 2.
constexpr int kSettingsVersion = 2;

AgentSettings& SharedAgentWithRoom(Settings& settings) {
  for (int number = 1;; ++number) {
    const std::string name = absl::StrCat("agent-", number);
    const auto agent = std::ranges::find(settings.agents, name, &AgentSettings::name);
    if (agent == settings.agents.end()) return settings.agents.emplace_back(AgentSettings{name});
    if (agent->nodes.size() < kMaxNodesPerAgent) return *agent;
  }
}

json::array NodesToJson(const std::vector<v1::Node>& nodes) {
  json::array manifests;
  for (const v1::Node& node : nodes) manifests.push_back(ToJson(node));
  return manifests;
}

// The next three throw, as Boost.JSON does, when a member is missing or has the wrong type.
absl::StatusOr<AgentSettings> AgentFromJson(const json::value& value) {
  AgentSettings agent{.name = json::value_to<std::string>(value.at("name"))};
  if (!CheckDnsSubdomain(agent.name).empty()) {
    return absl::InvalidArgumentError(absl::StrCat("\"", agent.name, "\" cannot name an agent"));
  }
  for (const json::value& manifest : value.at("nodes").as_array()) {
    if (absl::Status status = FromJson(manifest, agent.nodes.emplace_back()); !status.ok()) {
      return status;
    }
  }
  return agent;
}

EtcdSettings EtcdFromJson(const json::value& value) {
  EtcdSettings etcd{json::value_to<std::string>(value.at("url")),
                    json::value_to<std::string>(value.at("credentials")),
                    json::value_to<std::string>(value.at("program"))};
  for (const json::value& member : value.at("members").as_array()) {
    etcd.client_ports.push_back(member.at("clientPort").to_number<uint16_t>());
    etcd.peer_ports.push_back(member.at("peerPort").to_number<uint16_t>());
  }
  return etcd;
}

json::object EtcdToJson(const EtcdSettings& etcd) {
  json::array members;
  for (size_t i = 0; i < etcd.client_ports.size(); ++i) {
    members.push_back(
        json::object{{"clientPort", etcd.client_ports[i]}, {"peerPort", etcd.peer_ports[i]}});
  }
  return {{"url", etcd.url},
          {"credentials", etcd.credentials},
          {"program", etcd.program},
          {"members", std::move(members)}};
}

absl::StatusOr<Settings> SettingsFromJson(const json::value& value) {
  if (const int version = value.at("version").to_number<int>(); version > kSettingsVersion) {
    return absl::FailedPreconditionError(absl::StrCat("it has version ", version,
                                                      ", and this Pinnace reads up to ",
                                                      kSettingsVersion, "; use a newer Pinnace"));
  }
  const json::value* https_port = FindMember(value, "httpsPort");  // Older files have none.
  Settings settings{
      .ports = {.grpc = value.at("grpcPort").to_number<uint16_t>(),
                .https = https_port != nullptr ? https_port->to_number<uint16_t>() : 0},
      .node_count = value.at("nodeCount").to_number<uint16_t>()};
  for (const auto& [key, duration] : {std::pair("nodeGrace", &settings.timings.node_grace),
                                      {"evictionDelay", &settings.timings.eviction_delay}}) {
    if (!absl::ParseDuration(value.at(key).as_string().c_str(), duration)) {
      return absl::InvalidArgumentError(absl::StrCat(key, " is not a duration such as \"4s\""));
    }
  }
  if (const json::value* etcd = FindMember(value, "etcd")) settings.etcd = EtcdFromJson(*etcd);
  if (const json::value* second = FindMember(value, "secondApiServer")) {
    settings.second_ports = {second->at("grpcPort").to_number<uint16_t>(),
                             second->at("httpsPort").to_number<uint16_t>()};
  }
  const auto is_set = [&](const char* key) {
    const json::value* flag = FindMember(value, key);
    return flag != nullptr && flag->as_bool();
  };
  settings.reporting = {.metrics = is_set("metrics"), .json_logs = is_set("jsonLogs")};
  settings.awaits_store = is_set("awaitsStore");
  settings.scheduler_config = std::string(StringMember(value, "schedulerConfig"));
  for (const json::value& item : value.at("agents").as_array()) {
    absl::StatusOr<AgentSettings> agent = AgentFromJson(item);
    if (!agent.ok()) return agent.status();
    settings.agents.push_back(*std::move(agent));
  }
  return settings;
}

}  // namespace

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
    std::ranges::move(ProcessesOf(service), std::back_inserter(names));
  }
  std::ranges::move(EtcdMembers(), std::back_inserter(names));
  return names;
}

bool Settings::HasProcess(const std::string& name) const {
  return std::ranges::count(ControlPlane(), name) > 0 ||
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
  for (absl::string_view name : NodeNames()) {
    int number = 0;
    if (absl::ConsumePrefix(&name, "node-") && name.size() < 9 && absl::SimpleAtoi(name, &number)) {
      highest = std::max(highest, number);
    }
  }
  return highest + 1;
}

void Settings::AddNodes(std::vector<v1::Node> nodes) {
  const bool small = NodeNames().size() + nodes.size() <= kMaxNodesWithOwnAgent;
  for (v1::Node& node : nodes) {
    const std::string& name = node.metadata().name();
    AgentSettings& agent = small && !HasProcess(name) ? agents.emplace_back(AgentSettings{name})
                                                      : SharedAgentWithRoom(*this);
    agent.nodes.push_back(std::move(node));
  }
}

void Settings::RemoveNodes(const std::vector<std::string>& names) {
  const absl::flat_hash_set<std::string> leaving(names.begin(), names.end());
  for (AgentSettings& agent : agents) {
    std::erase_if(agent.nodes,
                  [&](const v1::Node& node) { return leaving.contains(node.metadata().name()); });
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
  for (int n = std::min(count, node_count) + 1; n <= std::max(count, node_count); ++n) {
    v1::Node node = NumberedNode(n);
    const bool exists = present.contains(node.metadata().name());
    if (n > count && exists) {
      removed.push_back(node.metadata().name());
    } else if (n <= count && !exists) {
      added.push_back(std::move(node));
    }
  }
  RemoveNodes(removed);
  AddNodes(std::move(added));
  node_count = count;
  return removed;
}

std::string FormatSettings(const Settings& settings) {
  json::array agents;
  for (const AgentSettings& agent : settings.agents) {
    agents.push_back(json::object{{"name", agent.name}, {"nodes", NodesToJson(agent.nodes)}});
  }
  json::object all = {
      {"version", settings.etcd.url.empty() ? 1 : kSettingsVersion},
      {"grpcPort", settings.ports.grpc},
      {"httpsPort", settings.ports.https},
      {"nodeGrace", absl::FormatDuration(settings.timings.node_grace)},
      {"evictionDelay", absl::FormatDuration(settings.timings.eviction_delay)},
      {"nodeCount", settings.node_count},
      {"agents", std::move(agents)},
      {"schedulerConfig", settings.scheduler_config},
  };
  if (settings.awaits_store) all["awaitsStore"] = true;
  if (settings.reporting.metrics) all["metrics"] = true;
  if (settings.reporting.json_logs) all["jsonLogs"] = true;
  if (!settings.etcd.url.empty()) all["etcd"] = EtcdToJson(settings.etcd);
  if (const std::optional<Ports>& second = settings.second_ports) {
    all["secondApiServer"] = {{"grpcPort", second->grpc}, {"httpsPort", second->https}};
  }
  return json::serialize(all) + "\n";
}

absl::StatusOr<Settings> ParseSettings(absl::string_view text) {
  try {
    return SettingsFromJson(json::parse({text.data(), text.size()}));
  } catch (const std::exception&) {
    return absl::InvalidArgumentError("it is damaged, or does not hold Pinnace's settings");
  }
}

std::string FormatNodes(const std::vector<v1::Node>& nodes) {
  const json::object list = {{"apiVersion", "v1"}, {"kind", "List"}, {"items", NodesToJson(nodes)}};
  return json::serialize(list) + "\n";
}

}  // namespace pinnace::local
