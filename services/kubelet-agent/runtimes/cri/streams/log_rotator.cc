#include "services/kubelet-agent/runtimes/cri/streams/log_rotator.h"

#include <cstddef>
#include <cstdint>
#include <utility>

#include "libs/base/log.h"
#include "services/kubelet-agent/runtimes/cri/streams/log_files.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr absl::Duration kRotationPeriod = absl::Seconds(2);
constexpr uintmax_t kMaxLogFileBytes = 10 << 20;
constexpr size_t kMaxLogFiles = 5;

}  // namespace

LogRotator::LogRotator(Executor& executor, const Clock& clock, Cri& cri)
    : executor_(executor), clock_(clock), cri_(cri) {
  ScheduleRound();
}

void LogRotator::ScheduleRound() {
  round_ = executor_.RunAfter(kRotationPeriod, [this] {
    round_ = cri_.Call<cri::ListContainersResponse>(
        cri::ListContainersRequest(), [this](absl::StatusOr<cri::ListContainersResponse> listed) {
          if (listed.ok()) CheckAll(*listed);
          ScheduleRound();
        });
  });
}

void LogRotator::CheckAll(const cri::ListContainersResponse& listed) {
  std::map<std::string, Watched> before = std::exchange(running_, {});
  for (const cri::Container& container : listed.containers()) {
    if (container.state() != cri::CONTAINER_RUNNING) continue;
    // The map's node is moved, so that references to its value stay valid.
    running_.insert(before.extract(container.id()));
    Watched& watched = running_[container.id()];
    if (watched.log.empty()) {
      FindLog(container.id(), watched);
    } else if (!watched.reopening) {
      RotateIfFull(container.id(), watched);
    }
  }
}

void LogRotator::FindLog(const std::string& id, Watched& container) {
  cri::ContainerStatusRequest request;
  request.set_container_id(id);
  container.call = cri_.Call<cri::ContainerStatusResponse>(
      request, [this, id, &container](absl::StatusOr<cri::ContainerStatusResponse> found) {
        if (!found.ok() || found->status().log_path().empty()) return;
        container.log = found->status().log_path();
        RotateIfFull(id, container);
      });
}

void LogRotator::RotateIfFull(const std::string& id, Watched& container) {
  // A file is missing if the agent died in the middle of a rotation, which is then completed.
  std::error_code missing;
  const uintmax_t size = std::filesystem::file_size(container.log, missing);
  std::filesystem::path rotated;
  if (!missing) {
    if (size < kMaxLogFileBytes) return;
    absl::StatusOr<std::filesystem::path> renamed =
        RotateLogFile(container.log, clock_.Now(), kMaxLogFiles);
    if (!renamed.ok()) {
      Log(LogLevel::kWarning, "cannot rotate a log: ", renamed.status().message());
      return;
    }
    rotated = *std::move(renamed);
  }

  cri::ReopenContainerLogRequest request;
  request.set_container_id(id);
  container.reopening = true;
  container.call = cri_.Call<cri::ReopenContainerLogResponse>(
      request, [&container, rotated](const absl::StatusOr<cri::ReopenContainerLogResponse>& reply) {
        container.reopening = false;
        if (reply.ok()) return;
        Log(LogLevel::kWarning, "cannot reopen ", container.log.string(), ": ",
            reply.status().message());
        // The runtime still writes to the rotated file, so the rename is undone.
        std::error_code ignored;
        if (!rotated.empty() && !std::filesystem::exists(container.log, ignored)) {
          std::filesystem::rename(rotated, container.log, ignored);
        }
      });
}

}  // namespace pinnace::kubelet_agent
