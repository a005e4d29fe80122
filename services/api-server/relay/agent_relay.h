#pragma once

#include <memory>
#include <string>

#include "libs/base/executor.h"
#include "libs/client/client.h"
#include "libs/client/identity.h"
#include "libs/rpc/duplex_call.h"
#include "pinnace/v1/agent.pb.h"
#include "pinnace/v1/faults.pb.h"

namespace pinnace::api_server {

// How both fronts reach an agent on a user's behalf. Each method checks the caller's rights, finds
// the node, sends the first request, and waits for the agent's empty first reply. The call that
// `reply` receives then carries the other messages of agent.proto.
//
// Any thread may use the relay. `reply` runs once on `executor`, as do the call's callbacks. Errors
// are API errors, fit to be shown to the user.
class AgentRelay {
 public:
  using OnOpen = Reply<std::unique_ptr<DuplexCall>>;

  virtual ~AgentRelay() = default;

  virtual void Logs(const Identity& caller, v1::LogsRequest request, Executor& executor,
                    OnOpen reply) = 0;
  virtual void Exec(const Identity& caller, v1::ExecStart start, Executor& executor,
                    OnOpen reply) = 0;
  virtual void PortForward(const Identity& caller, v1::PortForwardStart start, Executor& executor,
                           OnOpen reply) = 0;
  virtual void LoadImage(const Identity& caller, std::string node, Executor& executor,
                         OnOpen reply) = 0;
  virtual void ListOrphans(const Identity& caller, v1::ListOrphansRequest request,
                           Executor& executor, OnOpen reply) = 0;
  virtual void RemoveOrphan(const Identity& caller, v1::RemoveOrphanRequest request,
                            Executor& executor, OnOpen reply) = 0;

  // Makes the api-server's own call, which the agent accepts once the node is in that fault's
  // state. The call is made even to a node that has stopped reporting, because a fault may be why
  // it has.
  virtual void ConfirmFault(ObjectPtr node, v1::Fault::Type type, Executor& executor,
                            OnOpen reply) = 0;
};

}  // namespace pinnace::api_server
