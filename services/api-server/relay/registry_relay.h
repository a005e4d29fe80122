#pragma once

#include <string>

#include "services/api-server/registry/registry.h"
#include "services/api-server/relay/agent_dialer.h"
#include "services/api-server/relay/agent_relay.h"

namespace pinnace {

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

 private:
  // Plans on the core, then dials on `executor`.
  void Relay(absl::AnyInvocable<absl::StatusOr<AgentCallPlan>()> make_plan, Executor& executor,
             OnOpen reply);

  Executor& core_;
  Registry& registry_;
  AgentDialer dialer_;
};

}  // namespace pinnace
