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

CriPod::CriPod(const NodeContext& node, PodHomes& homes, const v1::Pod& pod, PodListener listener,
               Task on_dropped)
    : pod_(pod),
      home_(homes.Open(pod)),
      agent_(std::move(listener)),
      parts_listener_{
          .on_change = [this] { PlanSoon(); },
          .on_event =
              [this](bool warning, absl::string_view reason, absl::string_view message) {
                agent_.on_event(warning, reason, message);
              }},
      context_{node, pod_, *home_, parts_listener_},
      on_dropped_(std::move(on_dropped)),
      chores_(node.env, node.cri, node.inventory, [this] { PlanSoon(); }) {
  // A restarted agent must not start what its former self was stopping.
  if (pod.metadata().has_deletion_timestamp()) {
    Stop(absl::Seconds(pod.metadata().deletion_grace_period_seconds()));
  }
  PrepareHome();
  PlanSoon();
}

CriPod::~CriPod() { on_dropped_(); }

std::optional<PodState> CriPod::Sync(const v1::Pod& pod) {
  if (pod.metadata().resource_version() != pod_.metadata().resource_version()) {
    pod_ = pod;
    home_->Update(pod_);
    state_.reset();
    PlanSoon();
  }
  return state_;
}

void CriPod::Stop(absl::Duration grace) {
  const absl::Time deadline = context_.env.clock.Now() + grace;
  if (deadline_ && *deadline_ <= deadline) return;
  deadline_ = deadline;
  notes_.stopping = true;
  PlanSoon();
}

void CriPod::ShutDown() {
  notes_.node_shutting_down = true;
  PlanSoon();
}

void CriPod::PlanSoon() {
  next_plan_ = context_.env.executor.RunAfter({}, [this] { Plan(); });
}

void CriPod::AbandonStarts() {
  std::erase_if(starters_, [](const auto& each) { return !each.second.committed(); });
}

void CriPod::Plan() {
  if (context_.held) return AbandonStarts();
  if (!context_.inventory.known() || context_.cgroup_parent.empty()) return;
  const absl::Time now = context_.env.clock.Now();
  const PodContents& contents = context_.inventory.Of(pod_.metadata().uid());
  TakeNotes(contents);
  const PodStanding standing = StandingOf(pod_, contents, notes_, now);
  const PodPlan plan = PlanPod(pod_, contents, notes_, standing);
  if (plan.again_at != absl::InfiniteFuture()) {
    next_plan_ = context_.env.executor.RunAfter(plan.again_at - now, [this] { Plan(); });
  }

  StopContainers(plan);
  StartContainers(plan, standing);
  if (plan.new_sandbox && home_ready_ && !IsMaking()) MakeSandbox(*plan.new_sandbox);
  if (!IsMaking()) CleanUp(plan, contents);
  AnnounceBackOffs(standing);

  state_ = ReportPod(pod_, contents, notes_, standing);
  if (standing.sandbox) state_->ip = context_.PodIp(*standing.sandbox);
  state_->ended &= !IsMaking();
  agent_.on_change();
}

void CriPod::TakeNotes(const PodContents& contents) {
  const std::vector<std::string> interrupted = home_->Interrupted();
  notes_.interrupted = {interrupted.begin(), interrupted.end()};

  notes_.runs.clear();
  for (const ContainerRun& run : contents.runs) {
    const v1::Container* spec = context_.FindContainer(run.name());
    if (spec == nullptr || run.status.state() == cri::CONTAINER_CREATED) continue;
    auto keeper = keepers_.find(run.id());
    if (keeper == keepers_.end()) {
      ProbeTarget target{.container = *spec, .container_id = run.id()};
      for (const Sandbox& sandbox : contents.sandboxes) {
        if (sandbox.id == run.sandbox_id) target.pod_ip = context_.PodIp(sandbox);
      }
      keeper = keepers_.try_emplace(run.id(), context_, run, std::move(target)).first;
    }
    keeper->second.Update(run);
    notes_.runs[run.id()] = keeper->second.Notes();
  }
  std::erase_if(keepers_, [&](const auto& each) { return !notes_.runs.contains(each.first); });

  std::erase_if(starters_, [](const auto& each) { return each.second.finished(); });
  notes_.holdups.clear();
  for (const auto& [name, starter] : starters_) {
    if (starter.holdup()) notes_.holdups[name] = *starter.holdup();
  }
}

void CriPod::StartContainers(const PodPlan& plan, const PodStanding& standing) {
  for (const ContainerStanding& container : standing.containers) {
    const auto starter = starters_.find(container.spec->name());
    if (starter == starters_.end() || starter->second.committed()) continue;
    const auto supersedes = [&](const StartOrder& order) {
      return order.name == starter->first && order != starter->second.order();
    };
    if (container.stage != ContainerStanding::Stage::kDue ||
        absl::c_any_of(plan.start, supersedes)) {
      starters_.erase(starter);
      PlanSoon();  // Its holdup goes with it.
    }
  }
  if (!home_ready_) return;
  for (const StartOrder& order : plan.start) {
    starters_.try_emplace(order.name, context_, order, *standing.sandbox);
  }
}

void CriPod::StopContainers(const PodPlan& plan) {
  const absl::Time now = context_.env.clock.Now();
  const absl::Duration usual = absl::Seconds(pod_.spec().termination_grace_period_seconds());
  for (const StopOrder& order : plan.stop) {
    keepers_.at(order.id).Stop(order, deadline_.value_or(now + order.grace.value_or(usual)));
  }
}

void CriPod::CleanUp(const PodPlan& plan, const PodContents& contents) {
  for (const ContainerRun& run : contents.runs) {
    if (!absl::c_linear_search(plan.remove_runs, run.id())) continue;
    // One that never started leaves its attempt, and so its files, to the next.
    const bool has_files = run.status.state() != cri::CONTAINER_CREATED;
    chores_.RemoveContainer(run.id(),
                            [this, has_files, name = run.name(), attempt = run.attempt()] {
                              if (has_files) home_->RemoveRun(name, attempt);
                            });
  }
  for (const std::string& id : plan.stop_sandboxes) {
    chores_.StopSandbox(id, [this, id] { notes_.released.insert(id); });
  }
  for (const std::string& id : plan.remove_sandboxes) chores_.RemoveSandbox(id);
}

void CriPod::AnnounceBackOffs(const PodStanding& standing) {
  for (const ContainerStanding& container : standing.containers) {
    if (container.stage != ContainerStanding::Stage::kBackingOff) continue;
    const std::string& name = container.spec->name();
    if (std::exchange(announced_[name], container.latest->id()) == container.latest->id()) continue;
    context_.Warning("BackOff", absl::StrCat("Back-off restarting failed container ", name,
                                             " in pod ", PodDescription(pod_)));
  }
}

void CriPod::PrepareHome() {
  home_step_ = home_->Prepare(pod_, [this](const absl::Status& prepared) {
    if (prepared.ok()) {
      home_ready_ = true;
      return PlanSoon();
    }
    context_.Warning("FailedMount", prepared.message());
    home_step_ = context_.env.executor.RunAfter(kSetUpRetry.After(++home_failures_),
                                                [this] { PrepareHome(); });
  });
}

void CriPod::MakeSandbox(uint32_t attempt) {
  if (sandbox_paused_) return;
  if (attempt > 0 && sandbox_failures_ == 0) {
    context_.Normal("SandboxChanged", "Pod sandbox changed, it will be killed and re-created.");
  }
  cri::RunPodSandboxRequest request;
  *request.mutable_config() = context_.SandboxConfig(attempt);
  making_sandbox_ = true;
  sandbox_step_ = context_.cri.Call<cri::RunPodSandboxResponse>(request, [this](auto made) {
    if (made.ok()) {
      sandbox_failures_ = 0;
      sandbox_step_ = context_.inventory.Refresh([this] {
        making_sandbox_ = false;
        PlanSoon();
      });
      return;
    }
    context_.Warning("FailedCreatePodSandBox",
                     absl::StrCat("Failed to create pod sandbox: ", made.status().message()));
    context_.sandbox_trial.Request();
    making_sandbox_ = false;
    sandbox_paused_ = true;
    PlanSoon();
    sandbox_step_ = context_.env.executor.RunAfter(kSetUpRetry.After(++sandbox_failures_), [this] {
      sandbox_paused_ = false;
      PlanSoon();
    });
  });
}

bool CriPod::IsMaking() const {
  return making_sandbox_ ||
         absl::c_any_of(starters_, [](const auto& each) { return each.second.committed(); });
}

}  // namespace pinnace::kubelet_agent
