#include "services/kubelet-agent/runtimes/cri/sandbox_trial.h"

#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/base/backoff.h"
#include "libs/base/log.h"
#include "libs/base/text.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/security_context.h"

namespace pinnace::kubelet_agent {
namespace {

// A trial's sandbox has this label and no pod's uid, so the PLEG does not see it.
constexpr char kTrialName[] = "pinnace-trial";
constexpr Backoff kTrialRetry{absl::Milliseconds(200), absl::Seconds(5)};
constexpr absl::Duration kRestAfterTrial = absl::Seconds(10);
// Limits the sandboxes that trials leave behind. When the network plugins are broken, a sandbox can
// neither start nor be removed.
constexpr uint32_t kMaxLeftovers = 3;

cri::PodSandboxConfig TrialConfig(uint32_t attempt, const std::string& cgroup_parent) {
  cri::PodSandboxConfig config;
  cri::PodSandboxMetadata& metadata = *config.mutable_metadata();
  metadata.set_name(kTrialName);
  metadata.set_namespace_("kube-system");
  metadata.set_uid(kTrialName);
  metadata.set_attempt(attempt);
  config.set_hostname(kTrialName);
  (*config.mutable_labels())[kTrialName] = "true";
  config.mutable_linux()->set_cgroup_parent(cgroup_parent);
  *config.mutable_linux()->mutable_security_context() = SandboxSecurityOf(v1::PodSpec());
  return config;
}

// Replaces sandbox ids, which are new for each trial. One fault then gives one message, and the
// Node is written once.
std::string WithoutSandboxIds(absl::string_view message) {
  constexpr size_t kIdLength = 64;
  std::string text;
  size_t digits = 0;
  for (const char c : message) {
    text += c;
    digits = absl::ascii_isxdigit(c) ? digits + 1 : 0;
    if (digits == kIdLength) {
      text.replace(text.size() - kIdLength, kIdLength, kTrialName);
      digits = 0;
    }
  }
  return text;
}

absl::Status CannotStartSandbox(const absl::Status& error) {
  constexpr size_t kLongestCause = 1000;
  const std::string cause = WithoutSandboxIds(error.message());
  return absl::UnavailableError(
      absl::StrCat("cannot start a pod sandbox: ", Truncate(cause, kLongestCause)));
}

}  // namespace

SandboxTrial::SandboxTrial(Environment env, Cri& cri, const std::string& cgroup_parent,
                           Task on_change)
    : env_(env), cri_(cri), cgroup_parent_(cgroup_parent), on_change_(std::move(on_change)) {}

void SandboxTrial::Request() {
  if (busy_) return;
  busy_ = true;
  Begin();
}

void SandboxTrial::Begin() { Clear(&SandboxTrial::RunSandbox); }

void SandboxTrial::RunSandbox() {
  if (leftovers_.attempts.size() >= kMaxLeftovers) {
    FinishCheck(leftovers_.error);
    return;
  }
  uint32_t attempt = 0;
  while (leftovers_.attempts.contains(attempt)) ++attempt;
  cri::RunPodSandboxRequest request;
  *request.mutable_config() = TrialConfig(attempt, cgroup_parent_);
  step_ = cri_.Call<cri::RunPodSandboxResponse>(
      request, [this](const auto& reply) { FinishCheck(reply.status()); });
}

void SandboxTrial::FinishCheck(absl::Status result) {
  if (absl::StrContains(result.message(), "no IP addresses available")) result = absl::OkStatus();
  if (result.ok()) {
    failures_ = 0;
    Clear(&SandboxTrial::Rest);
  } else {
    ++failures_;
    step_ = env_.executor.RunAfter(kTrialRetry.After(failures_), [this] { Begin(); });
  }

  // The RuntimeMonitor reports a runtime that is down, so the trial does not.
  if (absl::IsUnavailable(result)) return;
  if (!result.ok()) result = CannotStartSandbox(result);
  const bool health_changed = health_.Record(result, env_.clock.Now());
  if (!health_changed) return;
  if (!result.ok()) Log(LogLevel::kWarning, result.message());
  on_change_();
}

void SandboxTrial::Rest() {
  step_ = env_.executor.RunAfter(kRestAfterTrial, [this] { busy_ = false; });
}

void SandboxTrial::Clear(OnCleared then) {
  leftovers_ = {};
  cri::ListPodSandboxRequest request;
  (*request.mutable_filter()->mutable_label_selector())[kTrialName] = "true";
  step_ = cri_.Call<cri::ListPodSandboxResponse>(request, [this, then](const auto& listed) {
    if (listed.ok()) to_remove_.assign(listed->items().begin(), listed->items().end());
    RemoveNext(then);
  });
}

void SandboxTrial::RemoveNext(OnCleared then) {
  if (to_remove_.empty()) {
    (this->*then)();
    return;
  }
  const cri::PodSandbox sandbox = std::move(to_remove_.back());
  to_remove_.pop_back();

  const auto on_removed = [this, then, attempt = sandbox.metadata().attempt()](const auto& reply) {
    if (!reply.ok()) {
      leftovers_.attempts.insert(attempt);
      leftovers_.error = reply.status();
    }
    RemoveNext(then);
  };
  const auto on_stopped = [this, on_removed, id = sandbox.id()](const auto& reply) {
    if (!reply.ok()) {
      on_removed(reply);
      return;
    }
    cri::RemovePodSandboxRequest remove;
    remove.set_pod_sandbox_id(id);
    step_ = cri_.Call<cri::RemovePodSandboxResponse>(remove, on_removed);
  };
  cri::StopPodSandboxRequest stop;
  stop.set_pod_sandbox_id(sandbox.id());
  step_ = cri_.Call<cri::StopPodSandboxResponse>(stop, on_stopped);
}

}  // namespace pinnace::kubelet_agent
