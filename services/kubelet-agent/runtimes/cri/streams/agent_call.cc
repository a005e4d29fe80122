#include "services/kubelet-agent/runtimes/cri/streams/agent_call.h"

namespace pinnace::kubelet_agent {

AgentCall::AgentCall(const CallContext& context, ServerCall call)
    : context_(context), call_(std::move(call)) {}

void AgentCall::ReadBytes(Then<std::optional<std::string>> then) {
  call_.Read([&loop = context_.loop, open = std::weak_ptr(open_),
              then = std::move(then)](std::optional<std::string> bytes) mutable {
    loop.Post([open, then = std::move(then), bytes = std::move(bytes)]() mutable {
      if (!open.expired()) then(std::move(bytes));
    });
  });
}

void AgentCall::Write(const Message& reply, Task then) {
  if (open_ == nullptr) return;
  call_.Write(reply.SerializeAsString(), [&loop = context_.loop, open = std::weak_ptr(open_),
                                          then = std::move(then)]() mutable {
    loop.Post([open, then = std::move(then)]() mutable {
      if (!open.expired()) then();
    });
  });
}

void AgentCall::Finish(absl::Status status) {
  if (open_ == nullptr) return;
  open_.reset();
  question_.Cancel();
  call_.Finish(std::move(status));
}

void AgentCall::GetPod(const std::string& ns, const std::string& name, Then<const v1::Pod&> then) {
  context_.client.Get(kinds::kPod, {ns.empty() ? "default" : ns, name},
                      [this, open = std::weak_ptr(open_),
                       then = std::move(then)](const absl::StatusOr<ObjectPtr>& pod) mutable {
                        if (open.expired()) return;
                        if (!pod.ok()) {
                          Finish(pod.status());
                          return;
                        }
                        then((*pod)->As<v1::Pod>());
                      });
}

}  // namespace pinnace::kubelet_agent
