#include "services/kubelet-agent/runtimes/cri/oom_kills.h"

#include <sys/klog.h>

#include <algorithm>
#include <csignal>

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include "libs/base/log.h"

namespace pinnace::kubelet_agent {

std::string ReadKernelLog() {
  constexpr int kReadAll = 3;  // SYSLOG_ACTION_READ_ALL, which reads the newest lines that fit.
  constexpr int kMaxLogBytes = 1 << 20;
  std::string log(kMaxLogBytes, '\0');
  const int size = klogctl(kReadAll, log.data(), kMaxLogBytes);
  log.resize(std::max(size, 0));
  return log;
}

void RecogniseOomKill(const KernelLogReader& read_log, cri::ContainerStatus& status) {
  constexpr int kKilledExitCode = 128 + SIGKILL;
  if (status.exit_code() != kKilledExitCode || status.reason() != "Error") return;
  const std::string log = read_log();
  for (const absl::string_view line : absl::StrSplit(log, '\n')) {
    // "Tasks in CGROUP are going to be killed due to memory.oom.group set"
    if (!absl::StrContains(line, "killed due to memory.oom.group")) continue;
    if (!absl::StrContains(line, status.id())) continue;
    Log(LogLevel::kInfo, "containerd missed the OOM kill of container ", status.id());
    status.set_reason("OOMKilled");
    return;
  }
}

}  // namespace pinnace::kubelet_agent
