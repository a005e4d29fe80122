#include "services/api-server/relay/registry_relay.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/contracts/node_agent.h"
#include "libs/faults/faults.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "libs/views/pod_status.h"
#include "services/api-server/relay/route.h"

namespace pinnace::api_server {
namespace {

using PlanOrError = absl::StatusOr<AgentCallPlan>;

PlanOrError PlanForNode(Registry& registry, const Identity& caller, const std::string& name,
                        absl::string_view method) {
  const absl::StatusOr<ObjectPtr> node = registry.Get(caller, kinds::kNode, {.name = name});
  if (!node.ok()) return node.status();
  absl::StatusOr<std::string> address = AgentAddress(**node);
  if (!address.ok()) return address.status();
  return AgentCallPlan{.node = name, .address = *std::move(address), .method = AgentMethod(method)};
}

// Plans a call about the pod that `start` names. If `start` leaves the namespace or the container
// to its default, this fills it in.
template <typename Start>
PlanOrError PlanForPod(Registry& registry, const Identity& caller, const RelayRight& right,
                       absl::string_view method, Start& start) {
  absl::Status status = AuthorizeRelay(caller, right, start.pod());
  status.Update(CheckFirstRequest(start));
  if (!status.ok()) return status;
  if (start.namespace_().empty()) start.set_namespace_(kDefaultNamespace);
  const absl::StatusOr<ObjectPtr> found =
      registry.Get(caller, kinds::kPod, {start.namespace_(), start.pod()});
  if (!found.ok()) return found.status();
  const Object& pod = **found;

  const absl::StatusOr<std::string> node_name = AssignedNodeOf(pod);
  if (!node_name.ok()) return node_name.status();
  PlanOrError plan = PlanForNode(registry, caller, *node_name, method);
  if (!plan.ok()) return plan;
  if constexpr (requires { start.container(); }) {
    const absl::StatusOr<std::string> container = ChooseContainer(pod, start.container());
    if (!container.ok()) return container.status();
    start.set_container(*container);
  }
  if (right.subresource != "log" && HasEnded(pod)) {
    return BadRequestError(absl::StrCat("pod ", pod.name(),
                                        " has completed, and only its logs are left; its phase is ",
                                        PhaseOf(pod)));
  }
  return plan;
}

PlanOrError WithFirstRequest(PlanOrError plan, const Message& request) {
  if (plan.ok()) plan->first_request = request.SerializeAsString();
  return plan;
}

}  // namespace

void RegistryRelay::Logs(const Identity& caller, v1::LogsRequest request, Executor& executor,
                         OnOpen reply) {
  auto make_plan = [this, caller, request = std::move(request)]() mutable {
    PlanOrError plan = PlanForPod(registry_, caller, {"get", &kinds::kPod, "log"}, "Logs", request);
    if (plan.ok()) plan->more_requests = false;
    return WithFirstRequest(std::move(plan), request);
  };
  Relay(std::move(make_plan), executor, std::move(reply));
}

void RegistryRelay::Exec(const Identity& caller, v1::ExecStart start, Executor& executor,
                         OnOpen reply) {
  v1::ExecRequest request;
  *request.mutable_start() = std::move(start);
  auto make_plan = [this, caller, request = std::move(request)]() mutable {
    const RelayRight right{"create", &kinds::kPod, request.start().attach() ? "attach" : "exec"};
    PlanOrError plan = PlanForPod(registry_, caller, right, "Exec", *request.mutable_start());
    return WithFirstRequest(std::move(plan), request);
  };
  Relay(std::move(make_plan), executor, std::move(reply));
}

void RegistryRelay::PortForward(const Identity& caller, v1::PortForwardStart start,
                                Executor& executor, OnOpen reply) {
  v1::PortForwardRequest request;
  *request.mutable_start() = std::move(start);
  auto make_plan = [this, caller, request = std::move(request)]() mutable {
    const RelayRight right{"create", &kinds::kPod, "portforward"};
    PlanOrError plan =
        PlanForPod(registry_, caller, right, "PortForward", *request.mutable_start());
    return WithFirstRequest(std::move(plan), request);
  };
  Relay(std::move(make_plan), executor, std::move(reply));
}

void RegistryRelay::LoadImage(const Identity& caller, std::string node, Executor& executor,
                              OnOpen reply) {
  v1::LoadImageRequest request;
  request.set_node(node);
  RelayToNode(caller,
              {.node = std::move(node),
               .verb = "create",
               .method = "LoadImage",
               .first_request = request.SerializeAsString(),
               .more_requests = true},
              executor, std::move(reply));
}

void RegistryRelay::ListOrphans(const Identity& caller, v1::ListOrphansRequest request,
                                Executor& executor, OnOpen reply) {
  RelayToNode(caller,
              {.node = request.node(),
               .verb = "get",
               .method = "ListOrphans",
               .first_request = request.SerializeAsString()},
              executor, std::move(reply));
}

void RegistryRelay::RemoveOrphan(const Identity& caller, v1::RemoveOrphanRequest request,
                                 Executor& executor, OnOpen reply) {
  RelayToNode(caller,
              {.node = request.node(),
               .verb = "delete",
               .method = "RemoveOrphan",
               .first_request = request.SerializeAsString()},
              executor, std::move(reply));
}

void RegistryRelay::ConfirmFault(ObjectPtr node, v1::Fault::Type type, Executor& executor,
                                 OnOpen reply) {
  auto make_plan = [node = std::move(node), type]() -> PlanOrError {
    absl::StatusOr<std::string> address = LastAgentAddress(*node);
    if (!address.ok()) return address.status();
    const std::string name(node->name());
    return AgentCallPlan{.node = name,
                         .address = *std::move(address),
                         .method = AgentMethod(kConfirmFaultMethod),
                         .first_request = MakeFault(NodeTarget(name), type).SerializeAsString(),
                         .more_requests = false};
  };
  Relay(std::move(make_plan), executor, std::move(reply));
}

void RegistryRelay::RelayToNode(const Identity& caller, NodeCall call, Executor& executor,
                                OnOpen reply) {
  auto make_plan = [this, caller, call = std::move(call)]() -> PlanOrError {
    const absl::Status status =
        AuthorizeRelay(caller, {call.verb, &kinds::kNode, "proxy"}, call.node);
    if (!status.ok()) return status;
    if (call.node.empty()) return BadRequestError("node: the name of a node is required");
    PlanOrError plan = PlanForNode(registry_, caller, call.node, call.method);
    if (!plan.ok()) return plan;
    plan->first_request = call.first_request;
    plan->more_requests = call.more_requests;
    return plan;
  };
  Relay(std::move(make_plan), executor, std::move(reply));
}

void RegistryRelay::Relay(absl::AnyInvocable<PlanOrError()> make_plan, Executor& executor,
                          OnOpen reply) {
  core_.Post([this, &executor, make_plan = std::move(make_plan),
              reply = std::move(reply)]() mutable {
    PlanOrError plan = make_plan();
    executor.Post([this, &executor, plan = std::move(plan), reply = std::move(reply)]() mutable {
      if (!plan.ok()) {
        reply(plan.status());
        return;
      }
      dialer_.Dial(*std::move(plan), executor, std::move(reply));
    });
  });
}

}  // namespace pinnace::api_server
