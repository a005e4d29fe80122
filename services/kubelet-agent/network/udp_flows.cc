#include "services/kubelet-agent/network/udp_flows.h"

#include <optional>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/object/well_known.h"

namespace pinnace::kubelet_agent {
namespace {

std::optional<Ipv4Port> ParseFlowEnd(absl::string_view address, absl::string_view port) {
  const std::optional<Ipv4Address> parsed = Ipv4Address::Parse(address);
  uint32_t number = 0;
  if (!parsed || !absl::SimpleAtoi(port, &number)) return std::nullopt;
  return Ipv4Port{*parsed, static_cast<uint16_t>(number)};
}

// A line gives src, dst, sport and dport twice: for the request, and then for the reply.
std::optional<UdpFlow> ParseFlow(absl::string_view line) {
  enum Field { kRequestDst = 1, kRequestDport = 3, kReplySrc = 4, kReplySport = 6, kFields = 8 };
  std::vector<absl::string_view> values;
  for (absl::string_view word : absl::StrSplit(line, ' ')) {
    for (const absl::string_view key : {"src=", "dst=", "sport=", "dport="}) {
      if (absl::ConsumePrefix(&word, key)) values.push_back(word);
    }
  }
  if (values.size() != kFields) return std::nullopt;
  const auto asked = ParseFlowEnd(values[kRequestDst], values[kRequestDport]);
  const auto answering = ParseFlowEnd(values[kReplySrc], values[kReplySport]);
  if (!asked || !answering) return std::nullopt;
  return UdpFlow{*asked, *answering};
}

}  // namespace

UdpTargets UdpTargetsOf(const NetworkView& view) {
  UdpTargets targets;
  for (const ServiceView& service : view.services) {
    for (const ServicePortView& port : service.ports) {
      if (!service.cluster_ip || port.protocol != "udp") continue;
      const auto allow = [&](Ipv4Port frontend, Reach reach) {
        const std::vector<Ipv4Port> backends = TargetsOf(port, reach);
        targets[frontend].insert(backends.begin(), backends.end());
      };
      allow({*service.cluster_ip, port.port},
            service.internal_local ? Reach::kThisNode : Reach::kCluster);
      if (port.node_port == 0 || !view.own_address) continue;
      allow({*view.own_address, port.node_port}, Reach::kCluster);
      if (service.external_local) allow({*view.own_address, port.node_port}, Reach::kThisNode);
    }
  }
  return targets;
}

std::set<UdpFlow> StaleUdpFlows(absl::string_view listing, const UdpTargets& targets) {
  const std::optional<Ipv4Address> dns = Ipv4Address::Parse(kClusterDnsAddress);
  std::set<UdpFlow> stale;
  for (const absl::string_view line : absl::StrSplit(listing, '\n')) {
    const std::optional<UdpFlow> flow = ParseFlow(line);
    if (!flow) continue;
    if (const auto allowed = targets.find(flow->asked); allowed != targets.end()) {
      // A flow that was never rewritten is stale only once there is somewhere to send it.
      const bool waiting = allowed->second.empty() && flow->asked == flow->answering;
      if (!waiting && !allowed->second.contains(flow->answering)) stale.insert(*flow);
    } else if (kServiceRange.Contains(flow->asked.address) && flow->asked.address != dns) {
      stale.insert(*flow);
    }
  }
  return stale;
}

std::vector<std::string> CommandToDeleteFlow(const UdpFlow& flow) {
  return {"conntrack",
          "--delete",
          "--proto=udp",
          absl::StrCat("--orig-dst=", flow.asked.address.ToString()),
          absl::StrCat("--orig-port-dst=", flow.asked.port),
          absl::StrCat("--reply-src=", flow.answering.address.ToString()),
          absl::StrCat("--reply-port-src=", flow.answering.port)};
}

}  // namespace pinnace::kubelet_agent
