#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/client/identity.h"
#include "libs/object/object.h"
#include "pinnace/v1/agent.pb.h"

// Decides whether a call may go to an agent, and where it goes. These functions are pure, and their
// errors are API errors.
namespace pinnace::api_server {

// The right that a call needs, in the words of `kubectl auth can-i`.
struct RelayRight {
  absl::string_view verb;
  const Kind* kind = nullptr;
  absl::string_view subresource;
};

// Checks that `caller` has `right` on the object called `name`.
absl::Status AuthorizeRelay(const Identity& caller, const RelayRight& right,
                            absl::string_view name);

// Checks the first request of a call, as far as that can be done without its pod.
absl::Status CheckFirstRequest(const v1::LogsRequest& request);
absl::Status CheckFirstRequest(const v1::ExecStart& start);
absl::Status CheckFirstRequest(const v1::PortForwardStart& start);

// Returns the name of the node that `pod` is bound to. Fails if it is not bound.
absl::StatusOr<std::string> AssignedNodeOf(const Object& pod);

// Returns the container `asked`, or fails if the pod does not have it. If `asked` is empty, returns
// the container that the annotation kubectl.kubernetes.io/default-container names, or else the
// pod's only container.
absl::StatusOr<std::string> ChooseContainer(const Object& pod, absl::string_view asked);

// Returns the IP:PORT of the node's agent. Fails if the node is simulated or has stopped reporting.
// A node writes its own status, so only an IP address is accepted from it, and whoever answers
// there must still prove to be that node.
absl::StatusOr<std::string> AgentAddress(const Object& node);
// Returns the IP:PORT that the node last reported for its agent, even if it has since gone silent.
absl::StatusOr<std::string> LastAgentAddress(const Object& node);

absl::Status NodeUnavailableError(absl::string_view node, absl::string_view why);

}  // namespace pinnace::api_server
