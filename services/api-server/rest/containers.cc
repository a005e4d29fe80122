#include <memory>
#include <utility>
#include <vector>

#include <absl/time/clock.h>

#include "services/api-server/relay/route.h"
#include "services/api-server/rest/container_options.h"
#include "services/api-server/rest/verbs.h"
#include "services/api-server/streams/command_session.h"
#include "services/api-server/streams/log_stream.h"
#include "services/api-server/streams/port_session.h"
#include "services/api-server/streams/upgrade.h"

namespace pinnace::api_server::rest {
namespace {

using OpenedCall = absl::StatusOr<std::unique_ptr<DuplexCall>>;

// Checks, on the core, that the caller may reach the pod and that its node has an agent to call.
//
// The relay checks this too. But a port-forward calls no agent until it has a connection to carry,
// and by then it is too late to refuse with a Status.
absl::Status CheckPodIsReachable(const Call& call) {
  const Identity& caller = call.request.caller;
  const ObjectKey& key = call.route.key;
  const RelayRight right{
      .verb = "create", .kind = &kinds::kPod, .subresource = call.request.path.back()};
  if (absl::Status status = AuthorizeRelay(caller, right, key.name); !status.ok()) return status;
  const absl::StatusOr<ObjectPtr> pod = call.registry.Get(caller, kinds::kPod, key);
  if (!pod.ok()) return pod.status();
  const absl::StatusOr<std::string> node_name = AssignedNodeOf(**pod);
  if (!node_name.ok()) return node_name.status();
  const absl::StatusOr<ObjectPtr> node =
      call.registry.Get(caller, kinds::kNode, {.name = *node_name});
  if (!node.ok()) return node.status();
  return AgentAddress(**node).status();
}

streams::DialPort PortDialer(const Call& call) {
  return [&relay = call.relay, &front = call.front, caller = call.request.caller,
          pod = call.route.key](uint16_t port, AgentRelay::OnOpen reply) {
    v1::PortForwardStart start;
    start.set_namespace_(pod.ns);
    start.set_pod(pod.name);
    start.set_port(port);
    relay.PortForward(caller, std::move(start), front, std::move(reply));
  };
}

absl::Status StartPortForward(const Call& call) {
  const auto upgrade = streams::NegotiateUpgrade(call.request, streams::Purpose::kPortForward);
  if (!upgrade.ok()) return upgrade.status();
  std::vector<streams::WebSocketChannel> channels;
  if (upgrade->transport == streams::Upgrade::Transport::kChannels) {
    const absl::StatusOr<std::vector<uint16_t>> ports = ReadPortsOption(call.request.query);
    if (!ports.ok()) return ports.status();
    channels = streams::PortChannels(*ports);
  }
  auto client = streams::SwitchProtocols(*upgrade, call.front, call.exchange, std::move(channels));
  streams::Session::Run(streams::NewPortSession(call.front, std::move(client), PortDialer(call)),
                        *call.exchange);
  return absl::OkStatus();
}

// Starts an exec or an attach. The connection is upgraded only once the agent has accepted the
// call, so that the agent's refusal can be sent as a Status.
absl::Status StartCommand(const CallPtr& call) {
  const auto upgrade = streams::NegotiateUpgrade(call->request, streams::Purpose::kCommand);
  if (!upgrade.ok()) return upgrade.status();
  absl::StatusOr<CommandOptions> options = ReadCommandOptions(call->route, call->request.query);
  if (!options.ok()) return options.status();
  auto on_open = [call, upgrade = *upgrade, wanted_streams = options->streams](OpenedCall command) {
    if (!command.ok()) {
      call->Fail(command.status());
      return;
    }
    auto client = streams::SwitchProtocols(upgrade, call->front, call->exchange,
                                           streams::CommandChannels(wanted_streams));
    streams::Session::Run(streams::NewCommandSession(call->front, std::move(client), wanted_streams,
                                                     *std::move(command)),
                          *call->exchange);
  };
  call->relay.Exec(call->request.caller, std::move(options->start), call->front,
                   std::move(on_open));
  return absl::OkStatus();
}

}  // namespace

absl::Status ServeLog(const CallPtr& call) {
  absl::StatusOr<v1::LogsRequest> request =
      ReadLogOptions(call->route, call->request.query, absl::Now());
  if (!request.ok()) return request.status();
  call->relay.Logs(call->request.caller, *std::move(request), call->front, [call](OpenedCall log) {
    if (!log.ok()) {
      call->Fail(log.status());
      return;
    }
    streams::StreamLog(*std::move(log), call->exchange);
  });
  return absl::OkStatus();
}

absl::Status ServeUpgrade(const CallPtr& call) {
  AskCore(call, CheckPodIsReachable, [](const CallPtr& call, absl::Status status) {
    if (status.ok()) {
      status = call->route.verb == Route::Verb::kPortForward ? StartPortForward(*call)
                                                             : StartCommand(call);
    }
    if (!status.ok()) call->Fail(status);
  });
  return absl::OkStatus();
}

}  // namespace pinnace::api_server::rest
