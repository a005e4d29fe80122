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

// What calls have to work with.
struct CallContext {
  EventLoop& loop;
  Client& client;
  Cri& cri;
  ContainerdApi& containerd;
  FolderGarbageCollector& folders;
  FaultConfirmer confirm_fault;
};

// One call to pinnace.v1.Agent, served on the loop. It is destroyed when the call ends, whichever
// side ends it, and so its members are all the cleaning up there is.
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

  // Gives the next request, or nothing if there are no more. One read at a time.
  template <typename Request>
  void Read(Then<std::optional<Request>> then) {
    ReadBytes([this, then = std::move(then)](std::optional<std::string> bytes) mutable {
      if (!bytes) return then(std::nullopt);
      Request request;
      if (!request.ParseFromString(*bytes)) return Refuse("a request cannot be read");
      then(std::move(request));
    });
  }

  // `then` runs when the caller has room for more. One write at a time.
  void Write(const Message& reply, Task then);
  void Finish(absl::Status status);
  void Refuse(absl::string_view why) { Finish(BadRequestError(why)); }

  void GetPod(const std::string& ns, const std::string& name, Then<const v1::Pod&> then);

  // One question at a time.
  template <typename Response>
  void AskRuntime(const Message& request, Then<const Response&> then) {
    question_ = context_.cri.Call<Response>(
        request, [this, then = std::move(then)](const absl::StatusOr<Response>& response) mutable {
          if (!response.ok()) return Finish(response.status());
          then(*response);
        });
  }

 private:
  void ReadBytes(Then<std::optional<std::string>> then);

  const CallContext& context_;
  const ServerCall call_;
  // Dropped by Finish(). Callbacks that cannot be cancelled watch it.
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
