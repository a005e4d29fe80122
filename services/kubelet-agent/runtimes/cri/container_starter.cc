#include "services/kubelet-agent/runtimes/cri/container_starter.h"

#include <functional>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/backoff.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr Backoff kStartRetry{absl::Seconds(1), absl::Seconds(10)};

}  // namespace

ContainerStarter::ContainerStarter(const PodContext& context, StartAction action, Sandbox sandbox)
    : context_(context), action_(std::move(action)), sandbox_(std::move(sandbox)) {
  if (action_.created_id.empty()) {
    GetImage();
  } else {
    Start(action_.created_id);
  }
}

void ContainerStarter::GetImage() {
  const v1::Container& container = *context_.FindContainer(action_.name);
  pull_ =
      context_.images.Ensure(context_.pod, container, context_.listener,
                             {.on_waiting = std::bind_front(&ContainerStarter::SetWaiting, this),
                              .on_present = std::bind_front(&ContainerStarter::Configure, this)});
}

void ContainerStarter::Configure(cri::Image image) {
  const ContainerLaunch launch{.name = action_.name,
                               .attempt = action_.attempt,
                               .image = std::move(image),
                               .pod_ip = context_.PodIp(sandbox_),
                               .host_ip = context_.host_ip,
                               .cgroup_v2 = context_.cgroup_v2};
  step_ = context_.setup.ContainerConfig(
      context_.pod, launch, [this](absl::StatusOr<cri::ContainerConfig> config) {
        if (config.ok()) {
          Create(*std::move(config));
        } else {
          Fail("CreateContainerConfigError", config.status(), [this] { GetImage(); });
        }
      });
}

void ContainerStarter::Create(cri::ContainerConfig config) {
  (*config.mutable_annotations())[kSpecImageAnnotation] = action_.image;
  (*config.mutable_annotations())[kStreakAnnotation] = absl::StrCat(action_.streak);
  cri::CreateContainerRequest request;
  request.set_pod_sandbox_id(sandbox_.id);
  *request.mutable_config() = std::move(config);
  *request.mutable_sandbox_config() = context_.SandboxConfig(sandbox_.attempt);
  committed_ = true;
  step_ = context_.cri.Call<cri::CreateContainerResponse>(request, [this](auto created) {
    if (!created.ok()) {
      committed_ = false;
      Fail("CreateContainerError", created.status(), [this] { GetImage(); });
      return;
    }
    // Applying a fault has to wait out the back-off after a failed start, so keep that short.
    failures_ = 0;
    context_.Normal("Created", "Created container: " + action_.name);
    Start(created->container_id());
  });
}

void ContainerStarter::Start(const std::string& id) {
  cri::StartContainerRequest request;
  request.set_container_id(id);
  committed_ = true;
  step_ = context_.cri.Call<cri::StartContainerResponse>(request, [this](auto started) {
    if (!started.ok()) {
      Fail("RunContainerError", started.status(), [this] { Finish(); });
      return;
    }
    context_.Normal("Started", "Started container " + action_.name);
    Finish();
  });
}

void ContainerStarter::Finish() {
  step_ = context_.pleg.Relist([this] {
    committed_ = false;
    finished_ = true;
    context_.listener.on_change();
  });
}

void ContainerStarter::SetWaiting(std::string reason, std::string message) {
  waiting_reason_.emplace();
  waiting_reason_->set_reason(std::move(reason));
  waiting_reason_->set_message(std::move(message));
  context_.listener.on_change();
}

void ContainerStarter::Fail(std::string reason, const absl::Status& error, Task next) {
  context_.Warning("Failed", absl::StrCat("Error: ", error.message()));
  SetWaiting(std::move(reason), std::string(error.message()));
  ++failures_;
  step_ = context_.env.executor.RunAfter(kStartRetry.After(failures_), std::move(next));
}

}  // namespace pinnace::kubelet_agent
