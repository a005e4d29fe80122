#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/client/identity.h"
#include "libs/object/object.h"
#include "pinnace/v1/agent.pb.h"

// Whether a call may go to an agent, and where. These are pure, and their errors are API errors.
namespace pinnace::api_server {

// What a call needs the right to, in the words of `kubectl auth can-i`.
struct RelayRight {
  absl::string_view verb;
  const Kind* kind = nullptr;
  absl::string_view subresource;
};

absl::Status AuthorizeRelay(const Identity& caller, const RelayRight& right,
                            absl::string_view name);

// What is wrong with a first request, whatever the pod.
absl::Status CheckFirstRequest(const v1::LogsRequest& request);
absl::Status CheckFirstRequest(const v1::ExecStart& start);
absl::Status CheckFirstRequest(const v1::PortForwardStart& start);

// `asked`, if the pod has it. If that is empty: the one that the annotation
// kubectl.kubernetes.io/default-container names, or else the pod's only one.
absl::StatusOr<std::string> ChooseContainer(const Object& pod, absl::string_view asked);

// IP:PORT of the node's agent. A node writes its own status, so nothing but an IP address is
// believed, and whoever answers there has yet to prove to be that node.
absl::StatusOr<std::string> AgentAddress(const Object& node);
// The same, even if the node has stopped reporting.
absl::StatusOr<std::string> LastAgentAddress(const Object& node);

absl::Status NodeUnavailableError(absl::string_view node, absl::string_view why);

}  // namespace pinnace::api_server
