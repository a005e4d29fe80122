#include "services/kubelet-agent/runtimes/cri/runtime_conditions.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/string_view.h>

namespace pinnace::kubelet_agent {
namespace {

absl::Status CheckRuntimeCondition(const cri::RuntimeStatus& status, absl::string_view type) {
  for (const cri::RuntimeCondition& condition : status.conditions()) {
    if (condition.type() != type) continue;
    if (condition.status()) return absl::OkStatus();
    return absl::UnavailableError(absl::StrCat("container runtime is not ready: ", type,
                                               "=false reason:", condition.reason(),
                                               " message:", condition.message()));
  }
  return absl::UnavailableError(
      absl::StrCat("container runtime is not ready: it does not report ", type));
}

}  // namespace

absl::Status CheckRuntimeConditions(const cri::RuntimeStatus& status) {
  absl::Status runtime = CheckRuntimeCondition(status, "RuntimeReady");
  if (!runtime.ok()) return runtime;
  return CheckRuntimeCondition(status, "NetworkReady");
}

}  // namespace pinnace::kubelet_agent
