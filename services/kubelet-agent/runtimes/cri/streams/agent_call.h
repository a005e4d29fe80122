#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "libs/base/event_loop.h"
#include "libs/client/client.h"
#include "libs/object/errors.h"
#include "libs/rpc/server.h"
#include "pinnace/v1/pod.pb.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/folder_garbage_collector.h"
#include "services/kubelet-agent/runtimes/cri/streams/containerd_api.h"
#include "services/kubelet-agent/runtimes/cri/streams/fault_confirmer.h"

namespace pinnace::kubelet_agent {

// What all calls to the agent share.
struct CallContext {
  EventLoop& loop;
  Client& client;
  Cri& cri;
  ContainerdApi& containerd;
  FolderGarbageCollector& folders;
  FaultConfirmer confirm_fault;
};

// One call to pinnace.v1.Agent, served on the loop. It is destroyed when the call ends, whichever
// side ends it, so destroying its members is all the cleaning up that it needs.
//
// A step that fails ends the call with its error. No step's callback runs after the end.
class AgentCall {
 public:
  AgentCall(const CallContext& context, ServerCall call);
  virtual ~AgentCall() = default;

  virtual void Start() = 0;

 protected:
  template <typename... Arguments>
  using Then = absl::AnyInvocable<void(Arguments...)>;

  const CallContext& context() const { return context_; }

  // Reads the next request, or nothing if there are no more. Only one read may be pending.
  template <typename Request>
  void Read(Then<std::optional<Request>> then) {
    ReadBytes([this, then = std::move(then)](std::optional<std::string> bytes) mutable {
      if (!bytes) {
        then(std::nullopt);
        return;
      }
      Request request;
      if (!request.ParseFromString(*bytes)) {
        Refuse("a request cannot be read");
        return;
      }
      then(std::move(request));
    });
  }

  // Sends a reply, and runs `then` when the caller has room for more. Only one write may be
  // pending.
  void Write(const Message& reply, Task then);
  // Ends the call, unless it has ended already.
  void Finish(absl::Status status);
  // Ends the call as a bad request.
  void Refuse(absl::string_view why) { Finish(BadRequestError(why)); }

  // Reads a pod from the api-server.
  void GetPod(const std::string& ns, const std::string& name, Then<const v1::Pod&> then);

  // Calls the container runtime. A second call cancels the first.
  template <typename Response>
  void AskRuntime(const Message& request, Then<const Response&> then) {
    question_ = context_.cri.Call<Response>(
        request, [this, then = std::move(then)](const absl::StatusOr<Response>& response) mutable {
          if (!response.ok()) {
            Finish(response.status());
            return;
          }
          then(*response);
        });
  }

 private:
  void ReadBytes(Then<std::optional<std::string>> then);

  const CallContext& context_;
  const ServerCall call_;
  // Null once Finish() has run. Callbacks that cannot be cancelled hold a weak pointer to it.
  std::shared_ptr<const bool> open_ = std::make_shared<const bool>();
  Handle question_;
};

std::unique_ptr<AgentCall> NewLogsCall(const CallContext& context, ServerCall call);
std::unique_ptr<AgentCall> NewExecCall(const CallContext& context, ServerCall call);
std::unique_ptr<AgentCall> NewPortForwardCall(const CallContext& context, ServerCall call);
std::unique_ptr<AgentCall> NewLoadImageCall(const CallContext& context, ServerCall call);
std::unique_ptr<AgentCall> NewListOrphansCall(const CallContext& context, ServerCall call);
std::unique_ptr<AgentCall> NewRemoveOrphanCall(const CallContext& context, ServerCall call);
std::unique_ptr<AgentCall> NewConfirmFaultCall(const CallContext& context, ServerCall call);

}  // namespace pinnace::kubelet_agent
