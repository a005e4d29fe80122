#pragma once

#include <string>

#include "services/api-server/registry/registry.h"
#include "services/api-server/relay/agent_dialer.h"
#include "services/api-server/relay/agent_relay.h"

namespace pinnace::api_server {

// The relay that finds agents in a registry. `core` only looks up the pod and its node: the bytes
// of a call never pass through it. Destroy it only when no executor will run its tasks.
class RegistryRelay final : public AgentRelay {
 public:
  RegistryRelay(Executor& core, Registry& registry, const Credentials& credentials)
      : core_(core), registry_(registry), dialer_(credentials) {}

  void Logs(const Identity& caller, v1::LogsRequest request, Executor& executor,
            OnOpen reply) override;
  void Exec(const Identity& caller, v1::ExecStart start, Executor& executor, OnOpen reply) override;
  void PortForward(const Identity& caller, v1::PortForwardStart start, Executor& executor,
                   OnOpen reply) override;
  void LoadImage(const Identity& caller, std::string node, Executor& executor,
                 OnOpen reply) override;
  void ListOrphans(const Identity& caller, v1::ListOrphansRequest request, Executor& executor,
                   OnOpen reply) override;
  void RemoveOrphan(const Identity& caller, v1::RemoveOrphanRequest request, Executor& executor,
                    OnOpen reply) override;
  void ConfirmFault(ObjectPtr node, v1::Fault::Type type, Executor& executor,
                    OnOpen reply) override;

 private:
  // A call that is about a node as a whole, and not about one of its pods.
  struct NodeCall {
    std::string node;
    absl::string_view verb;  // The right that the caller needs on nodes/proxy.
    absl::string_view method;
    std::string first_request;
    bool more_requests = false;
  };
  void RelayToNode(const Identity& caller, NodeCall call, Executor& executor, OnOpen reply);
  // Runs `make_plan` on the core, and then makes the planned call on `executor`.
  void Relay(absl::AnyInvocable<absl::StatusOr<AgentCallPlan>()> make_plan, Executor& executor,
             OnOpen reply);

  Executor& core_;
  Registry& registry_;
  AgentDialer dialer_;
};

}  // namespace pinnace::api_server
