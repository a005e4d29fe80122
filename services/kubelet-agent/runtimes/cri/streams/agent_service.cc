#include "services/kubelet-agent/runtimes/cri/streams/agent_service.h"

#include <list>
#include <utility>

#include "libs/contracts/node_agent.h"
#include "libs/faults/faults.h"
#include "services/kubelet-agent/runtimes/cri/streams/agent_call.h"
#include "services/kubelet-agent/runtimes/cri/streams/log_rotator.h"

namespace pinnace::kubelet_agent {

struct AgentService::Parts {
  using NewCall = std::unique_ptr<AgentCall> (*)(const CallContext&, ServerCall);

  Parts(EventLoop& loop, Client& client, Cri& cri, FolderGarbageCollector& folders,
        const std::string& socket, FaultConfirmer confirm_fault)
      : containerd(loop, socket),
        context{loop, client, cri, containerd, folders, std::move(confirm_fault)},
        rotator(loop, loop, cri) {}

  // Adds a method to the server. Its handler runs on the server's thread, and so only posts to the
  // loop.
  void Offer(Server& server, const std::string& method, NewCall new_call) {
    server.OnCall(AgentMethod(method), Server::Access::kAuthenticated,
                  [this, &loop = context.loop, new_call](const ServerCall& call) {
                    if (call.caller()->role != Identity::Role::kApiServer) {
                      call.Finish(absl::PermissionDeniedError(
                          "an agent serves only the api-server: make this call there"));
                      return;
                    }
                    loop.Post([this, new_call, call] { Serve(new_call, call); });
                  });
  }

  void Serve(NewCall new_call, const ServerCall& call) {
    const auto entry = calls.insert(calls.end(), new_call(context, call));
    call.OnEnd(
        [this, &loop = context.loop, entry] { loop.Post([this, entry] { calls.erase(entry); }); });
    (*entry)->Start();
  }

  ContainerdApi containerd;
  const CallContext context;
  LogRotator rotator;
  std::list<std::unique_ptr<AgentCall>> calls;
};

AgentService::AgentService(Server& server, EventLoop& loop, Client& client, Cri& cri,
                           FolderGarbageCollector& folders, const std::string& socket,
                           FaultConfirmer confirm_fault)
    : parts_(
          std::make_unique<Parts>(loop, client, cri, folders, socket, std::move(confirm_fault))) {
  parts_->Offer(server, "Logs", NewLogsCall);
  parts_->Offer(server, "Exec", NewExecCall);
  parts_->Offer(server, "PortForward", NewPortForwardCall);
  parts_->Offer(server, "LoadImage", NewLoadImageCall);
  parts_->Offer(server, "ListOrphans", NewListOrphansCall);
  parts_->Offer(server, "RemoveOrphan", NewRemoveOrphanCall);
  parts_->Offer(server, kConfirmFaultMethod, NewConfirmFaultCall);
}

AgentService::~AgentService() = default;

}  // namespace pinnace::kubelet_agent
