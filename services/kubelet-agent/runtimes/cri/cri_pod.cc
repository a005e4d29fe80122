#include "services/kubelet-agent/runtimes/cri/cri_pod.h"

#include <algorithm>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/base/backoff.h"
#include "services/kubelet-agent/runtimes/cri/pod_report.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr Backoff kSetUpRetry{absl::Milliseconds(500), absl::Seconds(10)};

}  // namespace

CriPod::CriPod(const NodeContext& node, PodSetupManager& setups, const v1::Pod& pod,
               PodListener listener, Task on_dropped)
    : pod_(pod),
      setup_(setups.Open(pod)),
      agent_(std::move(listener)),
      parts_listener_{
          .on_change = [this] { SyncSoon(); },
          .on_event = [this](
                          EventType type, absl::string_view reason,
                          absl::string_view message) { agent_.on_event(type, reason, message); }},
      context_{node, pod_, *setup_, parts_listener_},
      on_dropped_(std::move(on_dropped)),
      cleaner_(node.env, node.cri, node.pleg, [this] { SyncSoon(); }) {
  // A restarted agent must not start what the previous one was stopping.
  if (pod.metadata().has_deletion_timestamp()) {
    Stop(absl::Seconds(pod.metadata().deletion_grace_period_seconds()));
  }
  SetUpVolumes();
  SyncSoon();
}

CriPod::~CriPod() { on_dropped_(); }

std::optional<PodState> CriPod::Sync(const v1::Pod& pod) {
  if (pod.metadata().resource_version() != pod_.metadata().resource_version()) {
    pod_ = pod;
    setup_->Update(pod_);
    state_.reset();
    SyncSoon();
  }
  return state_;
}

void CriPod::Stop(absl::Duration grace) {
  const absl::Time deadline = context_.env.clock.Now() + grace;
  if (deadline_ && *deadline_ <= deadline) return;
  deadline_ = deadline;
  notes_.stopping = true;
  SyncSoon();
}

void CriPod::ShutDown() {
  notes_.node_shutting_down = true;
  SyncSoon();
}

void CriPod::SyncSoon() {
  next_sync_ = context_.env.executor.RunAfter(absl::ZeroDuration(), [this] { SyncPod(); });
}

void CriPod::AbandonStarts() {
  std::erase_if(starters_, [](const auto& each) { return !each.second.committed(); });
}

void CriPod::SyncPod() {
  if (context_.suspended) {
    AbandonStarts();
    return;
  }
  if (!context_.pleg.known() || context_.cgroup_parent.empty()) return;
  const absl::Time now = context_.env.clock.Now();
  const RuntimePod& runtime_pod = context_.pleg.Of(pod_.metadata().uid());
  UpdateNotes(runtime_pod);
  const PodAssessment assessment = AssessPod(pod_, runtime_pod, notes_, now);
  const PodPlan plan = PlanPod(pod_, runtime_pod, notes_, assessment);
  if (plan.again_at != absl::InfiniteFuture()) {
    next_sync_ = context_.env.executor.RunAfter(plan.again_at - now, [this] { SyncPod(); });
  }

  StopContainers(plan);
  StartContainers(plan, assessment);
  if (plan.new_sandbox && volumes_ready_ && !IsCreating()) CreateSandbox(*plan.new_sandbox);
  if (!IsCreating()) CleanUp(plan, runtime_pod);
  RecordBackOffEvents(assessment);

  state_ = ReportPod(pod_, runtime_pod, notes_, assessment);
  if (assessment.sandbox) state_->ip = context_.PodIp(*assessment.sandbox);
  if (IsCreating()) state_->ended = false;
  agent_.on_change();
}

void CriPod::UpdateNotes(const RuntimePod& runtime_pod) {
  const std::vector<std::string> interrupted = setup_->Interrupted();
  notes_.interrupted = {interrupted.begin(), interrupted.end()};

  notes_.runs.clear();
  for (const ContainerRun& run : runtime_pod.runs) {
    const v1::Container* spec = context_.FindContainer(run.name());
    if (spec == nullptr || run.status.state() == cri::CONTAINER_CREATED) continue;
    auto lifecycle = lifecycles_.find(run.id());
    if (lifecycle == lifecycles_.end()) {
      ProbeTarget target{.container = *spec, .container_id = run.id()};
      for (const Sandbox& sandbox : runtime_pod.sandboxes) {
        if (sandbox.id == run.sandbox_id) target.pod_ip = context_.PodIp(sandbox);
      }
      lifecycle = lifecycles_.try_emplace(run.id(), context_, run, std::move(target)).first;
    }
    lifecycle->second.Update(run);
    notes_.runs[run.id()] = lifecycle->second.Notes();
  }
  std::erase_if(lifecycles_, [&](const auto& each) { return !notes_.runs.contains(each.first); });

  std::erase_if(starters_, [](const auto& each) { return each.second.finished(); });
  notes_.waiting_reasons.clear();
  for (const auto& [name, starter] : starters_) {
    if (starter.waiting_reason()) notes_.waiting_reasons[name] = *starter.waiting_reason();
  }
}

void CriPod::StartContainers(const PodPlan& plan, const PodAssessment& assessment) {
  for (const ContainerAssessment& container : assessment.containers) {
    const auto starter = starters_.find(container.spec->name());
    if (starter == starters_.end() || starter->second.committed()) continue;
    // A start is given up if it is no longer due, or if the plan now wants a different one.
    const auto supersedes = [&](const StartAction& action) {
      return action.name == starter->first && action != starter->second.action();
    };
    if (container.state != ContainerAssessment::State::kDue ||
        absl::c_any_of(plan.start, supersedes)) {
      starters_.erase(starter);
      SyncSoon();  // To drop the starter's waiting reason from the status.
    }
  }
  if (!volumes_ready_) return;
  for (const StartAction& action : plan.start) {
    starters_.try_emplace(action.name, context_, action, *assessment.sandbox);
  }
}

void CriPod::StopContainers(const PodPlan& plan) {
  const absl::Time now = context_.env.clock.Now();
  const absl::Duration pods_grace = absl::Seconds(pod_.spec().termination_grace_period_seconds());
  for (const StopAction& action : plan.stop) {
    const absl::Duration grace = action.grace.value_or(pods_grace);
    lifecycles_.at(action.id).Stop(action, deadline_.value_or(now + grace));
  }
}

void CriPod::CleanUp(const PodPlan& plan, const RuntimePod& runtime_pod) {
  for (const ContainerRun& run : runtime_pod.runs) {
    if (!absl::c_linear_search(plan.remove_runs, run.id())) continue;
    // A run that never started leaves its attempt number, and so its files, to the next run.
    const bool has_files = run.status.state() != cri::CONTAINER_CREATED;
    cleaner_.RemoveContainer(run.id(),
                             [this, has_files, name = run.name(), attempt = run.attempt()] {
                               if (has_files) setup_->RemoveRun(name, attempt);
                             });
  }
  for (const std::string& id : plan.stop_sandboxes) {
    cleaner_.StopSandbox(id, [this, id] { notes_.released.insert(id); });
  }
  for (const std::string& id : plan.remove_sandboxes) cleaner_.RemoveSandbox(id);
}

void CriPod::RecordBackOffEvents(const PodAssessment& assessment) {
  for (const ContainerAssessment& container : assessment.containers) {
    if (container.state != ContainerAssessment::State::kBackingOff) continue;
    const std::string& name = container.spec->name();
    std::string& announced_run = announced_[name];
    if (announced_run == container.latest->id()) continue;
    announced_run = container.latest->id();
    context_.Warning("BackOff", absl::StrCat("Back-off restarting failed container ", name,
                                             " in pod ", PodDescription(pod_)));
  }
}

void CriPod::SetUpVolumes() {
  volume_step_ = setup_->Prepare(pod_, [this](const absl::Status& prepared) {
    if (prepared.ok()) {
      volumes_ready_ = true;
      SyncSoon();
      return;
    }
    context_.Warning("FailedMount", prepared.message());
    ++volume_failures_;
    volume_step_ = context_.env.executor.RunAfter(kSetUpRetry.After(volume_failures_),
                                                  [this] { SetUpVolumes(); });
  });
}

void CriPod::CreateSandbox(uint32_t attempt) {
  if (sandbox_paused_) return;
  if (attempt > 0 && sandbox_failures_ == 0) {
    context_.Normal("SandboxChanged", "Pod sandbox changed, it will be killed and re-created.");
  }
  cri::RunPodSandboxRequest request;
  *request.mutable_config() = context_.SandboxConfig(attempt);
  creating_sandbox_ = true;
  sandbox_step_ = context_.cri.Call<cri::RunPodSandboxResponse>(request, [this](const auto& reply) {
    if (reply.ok()) {
      OnSandboxCreated();
    } else {
      OnSandboxFailed(reply.status());
    }
  });
}

void CriPod::OnSandboxCreated() {
  sandbox_failures_ = 0;
  sandbox_step_ = context_.pleg.Relist([this] {
    creating_sandbox_ = false;
    SyncSoon();
  });
}

void CriPod::OnSandboxFailed(const absl::Status& error) {
  context_.Warning("FailedCreatePodSandBox",
                   absl::StrCat("Failed to create pod sandbox: ", error.message()));
  context_.sandbox_trial.Request();
  creating_sandbox_ = false;
  sandbox_paused_ = true;
  SyncSoon();
  ++sandbox_failures_;
  sandbox_step_ = context_.env.executor.RunAfter(kSetUpRetry.After(sandbox_failures_), [this] {
    sandbox_paused_ = false;
    SyncSoon();
  });
}

bool CriPod::IsCreating() const {
  return creating_sandbox_ ||
         absl::c_any_of(starters_, [](const auto& each) { return each.second.committed(); });
}

}  // namespace pinnace::kubelet_agent
