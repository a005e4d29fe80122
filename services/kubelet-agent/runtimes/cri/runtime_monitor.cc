#include "services/kubelet-agent/runtimes/cri/runtime_monitor.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/log.h"
#include "libs/object/encode.h"
#include "services/kubelet-agent/runtimes/cri/cgroup_driver.h"
#include "services/kubelet-agent/runtimes/cri/runtime_conditions.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr absl::Duration kCheckInterval = absl::Seconds(2);
constexpr absl::Duration kRetryInterval = absl::Milliseconds(200);
constexpr absl::Duration kCheckTimeout = absl::Seconds(10);
constexpr int kMaxImages = 50;  // The kubelet too lists only the 50 largest.

// Returns the health of a runtime that does not answer. The words do not vary with the error's
// text, so that the Node is written only once.
absl::Status RuntimeDown(const absl::Status& error) {
  Log(LogLevel::kDebug, "the container runtime does not answer: ", error.message());
  if (absl::IsUnimplemented(error)) {
    return absl::UnavailableError(
        "containerd does not serve CRI; take \"cri\" out of disabled_plugins in its config.toml, "
        "or see its log for why the plugin failed");
  }
  return absl::UnavailableError("container runtime is down");
}

// Returns a status that holds only the largest images, largest first.
v1::NodeStatus LargestImages(cri::ListImagesResponse listed) {
  auto& images = *listed.mutable_images();
  std::sort(images.pointer_begin(), images.pointer_end(), [](const auto* a, const auto* b) {
    return a->size() != b->size() ? a->size() > b->size() : a->id() < b->id();
  });
  v1::NodeStatus status;
  for (const cri::Image& image : images) {
    if (status.images_size() == kMaxImages) break;
    v1::ContainerImage& entry = *status.add_images();
    entry.mutable_names()->MergeFrom(image.repo_digests());
    entry.mutable_names()->MergeFrom(image.repo_tags());
    entry.set_size_bytes(static_cast<int64_t>(image.size()));
  }
  return status;
}

}  // namespace

RuntimeMonitor::RuntimeMonitor(Environment env, Cri& cri, std::function<std::string()> find_address,
                               Task on_change)
    : env_(env),
      cri_(cri),
      find_address_(std::move(find_address)),
      on_change_(std::move(on_change)) {
  Check();
}

void RuntimeMonitor::Describe(v1::NodeStatus& status) const {
  *status.mutable_images() = images_.images();
  status.mutable_node_info()->set_container_runtime_version(version_);
}

void RuntimeMonitor::Check() {
  std::string found = find_address_();
  if (!found.empty() && found != address_) {
    address_ = std::move(found);
    changed_ = true;
  }
  AskStatus();
}

void RuntimeMonitor::AskStatus() {
  const auto on_reply = [this](const absl::StatusOr<cri::StatusResponse>& reply) {
    if (!reply.ok()) {
      FinishCheck(RuntimeDown(reply.status()));
      return;
    }
    std::string parent = CgroupParentFor(*reply);
    if (parent != cgroup_parent_) {
      cgroup_parent_ = std::move(parent);
      changed_ = true;
    }
    const absl::Status result = CheckRuntimeConditions(reply->status());
    if (!result.ok()) {
      FinishCheck(result);
      return;
    }
    AskVersion();
  };
  cri::StatusRequest request;
  request.set_verbose(true);
  step_ = cri_.Call<cri::StatusResponse>(request, on_reply, kCheckTimeout);
}

void RuntimeMonitor::AskVersion() {
  const auto on_reply = [this](const absl::StatusOr<cri::VersionResponse>& reply) {
    if (!reply.ok()) {
      FinishCheck(RuntimeDown(reply.status()));
      return;
    }
    std::string version = absl::StrCat(reply->runtime_name(), "://", reply->runtime_version());
    if (version != version_) changed_ = true;
    version_ = std::move(version);
    AskImages();
  };
  step_ = cri_.Call<cri::VersionResponse>(cri::VersionRequest(), on_reply, kCheckTimeout);
}

void RuntimeMonitor::AskImages() {
  const auto on_reply = [this](absl::StatusOr<cri::ListImagesResponse> reply) {
    if (!reply.ok()) {
      FinishCheck(RuntimeDown(reply.status()));
      return;
    }
    v1::NodeStatus images = LargestImages(*std::move(reply));
    if (Encode(images) != Encode(images_)) changed_ = true;
    images_ = std::move(images);
    FinishCheck(absl::OkStatus());
  };
  step_ = cri_.Call<cri::ListImagesResponse>(cri::ListImagesRequest(), on_reply, kCheckTimeout);
}

void RuntimeMonitor::FinishCheck(const absl::Status& result) {
  const bool ok = result.ok();
  const bool health_changed = health_.Record(result, env_.clock.Now());
  if (health_changed) {
    if (!ok) Log(LogLevel::kWarning, result.message());
    changed_ = true;
  }
  step_ = env_.executor.RunAfter(ok ? kCheckInterval : kRetryInterval, [this] { Check(); });
  if (!changed_) return;
  changed_ = false;
  on_change_();
}

}  // namespace pinnace::kubelet_agent
