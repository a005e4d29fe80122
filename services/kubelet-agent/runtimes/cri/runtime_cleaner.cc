#include "services/kubelet-agent/runtimes/cri/runtime_cleaner.h"

#include <utility>

#include "libs/base/log.h"

namespace pinnace::kubelet_agent {

namespace {

constexpr absl::Duration kCleanUpRetry = absl::Seconds(2);

}  // namespace

RuntimeCleaner::RuntimeCleaner(Environment env, Cri& cri, Pleg& pleg, Task on_end)
    : env_(env), cri_(cri), pleg_(pleg), on_end_(std::move(on_end)) {}

template <typename Response>
void RuntimeCleaner::CallOnce(const std::string& id, const Message& request, Task on_success) {
  if (under_way_.contains(id)) return;
  auto on_reply = [this, id, what = request.GetDescriptor()->name(),
                   on_success = std::move(on_success)](absl::StatusOr<Response> reply) mutable {
    const bool succeeded = reply.ok() || absl::IsNotFound(reply.status());
    if (!succeeded) {
      Log(LogLevel::kWarning, what, " failed for ", id, ": ", reply.status().message());
      on_success = nullptr;
    }
    Task end = [this, id, on_success = std::move(on_success)]() mutable {
      if (on_success) on_success();
      under_way_.erase(id);
      on_end_();
    };
    if (succeeded) {
      under_way_[id] = pleg_.Relist(std::move(end));
    } else {
      under_way_[id] = env_.executor.RunAfter(kCleanUpRetry, std::move(end));
    }
  };
  under_way_[id] = cri_.Call<Response>(request, std::move(on_reply));
}

void RuntimeCleaner::StopContainer(const std::string& id, absl::Duration grace) {
  cri::StopContainerRequest request;
  request.set_container_id(id);
  request.set_timeout(absl::ToInt64Seconds(grace));
  CallOnce<cri::StopContainerResponse>(id, request, /*on_success=*/nullptr);
}

void RuntimeCleaner::RemoveContainer(const std::string& id, Task on_success) {
  cri::RemoveContainerRequest request;
  request.set_container_id(id);
  CallOnce<cri::RemoveContainerResponse>(id, request, std::move(on_success));
}

void RuntimeCleaner::StopSandbox(const std::string& id, Task on_success) {
  cri::StopPodSandboxRequest request;
  request.set_pod_sandbox_id(id);
  CallOnce<cri::StopPodSandboxResponse>(id, request, std::move(on_success));
}

void RuntimeCleaner::RemoveSandbox(const std::string& id) {
  cri::RemovePodSandboxRequest request;
  request.set_pod_sandbox_id(id);
  CallOnce<cri::RemovePodSandboxResponse>(id, request, /*on_success=*/nullptr);
}

}  // namespace pinnace::kubelet_agent
