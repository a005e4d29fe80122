#include "services/api-server/relay/route.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/base/ip_address.h"
#include "libs/base/text.h"
#include "libs/contracts/node_agent.h"
#include "libs/object/conditions.h"
#include "libs/object/errors.h"
#include "pinnace/v1/pod.pb.h"
#include "services/api-server/auth/authorizer.h"
#include "services/api-server/auth/grants.h"

namespace pinnace::api_server {
namespace {

constexpr char kDefaultContainerAnnotation[] = "kubectl.kubernetes.io/default-container";
constexpr size_t kMaxContainerNameBytes = 63;

bool IsPort(int port) { return port >= 1 && port <= UINT16_MAX; }

// Returns `ip` as it is written before ":PORT", or an empty string if it is not an IP address.
std::string HostOf(const std::string& ip) {
  if (Ipv4Address::Parse(ip)) return ip;
  return Ipv6Address::Parse(ip) ? absl::StrCat("[", ip, "]") : "";
}

template <typename Containers>
std::vector<std::string> NamesOf(const Containers& containers) {
  std::vector<std::string> names;
  names.reserve(containers.size());
  for (const auto& container : containers) names.push_back(container.name());
  return names;
}

absl::Status CheckPodNamed(const std::string& pod) {
  return pod.empty() ? BadRequestError("pod: the name of a pod is required") : absl::OkStatus();
}

}  // namespace

absl::Status AuthorizeRelay(const Identity& caller, const RelayRight& right,
                            absl::string_view name) {
  if (absl::Status status = CheckAuthenticated(caller); !status.ok()) return status;
  // No role is granted a relayed call by name: such calls come only with the right to do anything.
  if (MayDoAnything(caller)) return absl::OkStatus();
  return ForbiddenError(
      *right.kind, name,
      absl::StrCat("User \"", caller.name, "\" cannot ", right.verb, " resource \"",
                   right.kind->plural, "/", right.subresource, "\""));
}

absl::Status CheckFirstRequest(const v1::LogsRequest& request) {
  if (request.tail_lines() < 0) return BadRequestError("tail_lines: must not be negative");
  if (request.has_limit_bytes() && request.limit_bytes() < 1) {
    return BadRequestError("limit_bytes: must be greater than 0");
  }
  return CheckPodNamed(request.pod());
}

absl::Status CheckFirstRequest(const v1::ExecStart& start) {
  if (start.attach() != start.command().empty()) {
    return BadRequestError(start.attach() ? "command: must be left out with attach"
                                          : "command: the program to run is required");
  }
  return CheckPodNamed(start.pod());
}

absl::Status CheckFirstRequest(const v1::PortForwardStart& start) {
  if (!IsPort(start.port())) return BadRequestError("port: must be between 1 and 65535");
  return CheckPodNamed(start.pod());
}

absl::StatusOr<std::string> AssignedNodeOf(const Object& pod) {
  if (pod.node_name().empty()) {
    return BadRequestError(absl::StrCat("pod ", pod.name(), " does not have a host assigned"));
  }
  return std::string(pod.node_name());
}

absl::StatusOr<std::string> ChooseContainer(const Object& pod, absl::string_view asked) {
  const auto spec = Object::Parsed<v1::PodSpec>(pod.spec_bytes());
  const std::vector<std::string> main = NamesOf(spec.containers());
  const std::vector<std::string> init = NamesOf(spec.init_containers());
  const auto exists = [&](absl::string_view name) {
    return absl::c_linear_search(main, name) || absl::c_linear_search(init, name);
  };
  if (!asked.empty()) {
    if (exists(asked)) return std::string(asked);
    return BadRequestError(absl::StrCat("container ", Truncate(asked, kMaxContainerNameBytes),
                                        " is not valid for pod ", pod.name()));
  }
  const absl::string_view preferred = pod.Annotation(kDefaultContainerAnnotation).value_or("");
  if (exists(preferred)) return std::string(preferred);
  if (main.size() == 1) return main.front();
  std::string message = absl::StrCat("a container name must be specified for pod ", pod.name(),
                                     ", choose one of: [", absl::StrJoin(main, " "), "]");
  if (!init.empty()) {
    absl::StrAppend(&message, " or one of the init containers: [", absl::StrJoin(init, " "), "]");
  }
  return BadRequestError(message);
}

absl::StatusOr<std::string> AgentAddress(const Object& node) {
  const auto status = Object::Parsed<v1::NodeStatus>(node.status_bytes());
  if (IsSimulatedNode(status)) {
    return BadRequestError(absl::StrCat("node \"", node.name(),
                                        "\" is simulated: it starts no containers, so it has no "
                                        "logs, commands, ports, images or volumes. "
                                        "`docker compose up` starts a cluster of real nodes"));
  }
  // A node that says that it is not ready is still there to be asked.
  const v1::NodeCondition* ready = FindCondition(status.conditions(), "Ready");
  if (ready != nullptr && ready->status() == kUnknown) {
    return NodeUnavailableError(node.name(), "it is down, or has stopped reporting");
  }
  return LastAgentAddress(node);
}

absl::StatusOr<std::string> LastAgentAddress(const Object& node) {
  const auto status = Object::Parsed<v1::NodeStatus>(node.status_bytes());
  const int port = status.daemon_endpoints().kubelet_endpoint().port();
  for (const v1::NodeAddress& address : status.addresses()) {
    if (address.type() != "InternalIP") continue;
    const std::string host = HostOf(address.address());
    if (!host.empty() && IsPort(port)) return absl::StrCat(host, ":", port);
  }
  return NodeUnavailableError(node.name(), "it reports no valid InternalIP and port");
}

absl::Status NodeUnavailableError(absl::string_view node, absl::string_view why) {
  ErrorDetails details = DetailsOf(absl::UnavailableError(""));
  details.kind = std::string(kinds::kNode.plural);
  details.name = std::string(node);
  return ApiError(absl::StatusCode::kUnavailable,
                  absl::StrCat("node \"", node, "\" is unavailable: ", why), details);
}

}  // namespace pinnace::api_server
