#include "services/kubelet-agent/runtimes/cri/runtime_cleaner.h"

#include <utility>

#include "libs/base/log.h"

namespace pinnace::kubelet_agent {

RuntimeCleaner::RuntimeCleaner(Environment env, Cri& cri, Pleg& pleg, Task on_end)
    : env_(env), cri_(cri), pleg_(pleg), on_end_(std::move(on_end)) {}

template <typename Response>
void RuntimeCleaner::Do(const std::string& id, const Message& request, Task on_success) {
  if (under_way_.contains(id)) return;
  auto on_reply = [this, id, what = request.GetDescriptor()->name(),
                   on_success = std::move(on_success)](absl::StatusOr<Response> reply) mutable {
    const bool done = reply.ok() || absl::IsNotFound(reply.status());
    if (!done) Log(LogLevel::kWarning, what, " failed for ", id, ": ", reply.status().message());
    Task end = [this, id, then = done ? std::move(on_success) : nullptr]() mutable {
      if (then) then();
      under_way_.erase(id);
      on_end_();
    };
    under_way_[id] = done ? pleg_.Relist(std::move(end))
                          : env_.executor.RunAfter(absl::Seconds(2), std::move(end));
  };
  under_way_[id] = cri_.Call<Response>(request, std::move(on_reply));
}

void RuntimeCleaner::StopContainer(const std::string& id, absl::Duration grace) {
  cri::StopContainerRequest request;
  request.set_container_id(id);
  request.set_timeout(absl::ToInt64Seconds(grace));
  Do<cri::StopContainerResponse>(id, request, nullptr);
}

void RuntimeCleaner::RemoveContainer(const std::string& id, Task on_success) {
  cri::RemoveContainerRequest request;
  request.set_container_id(id);
  Do<cri::RemoveContainerResponse>(id, request, std::move(on_success));
}

void RuntimeCleaner::StopSandbox(const std::string& id, Task on_success) {
  cri::StopPodSandboxRequest request;
  request.set_pod_sandbox_id(id);
  Do<cri::StopPodSandboxResponse>(id, request, std::move(on_success));
}

void RuntimeCleaner::RemoveSandbox(const std::string& id) {
  cri::RemovePodSandboxRequest request;
  request.set_pod_sandbox_id(id);
  Do<cri::RemovePodSandboxResponse>(id, request, nullptr);
}

}  // namespace pinnace::kubelet_agent
