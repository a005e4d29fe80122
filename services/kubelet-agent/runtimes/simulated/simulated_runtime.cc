#include "services/kubelet-agent/runtimes/simulated/simulated_runtime.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/api/resources.h"
#include "libs/api/times.h"
#include "libs/base/version.h"
#include "libs/faults/crash.h"
#include "services/kubelet-agent/runtimes/simulated/script.h"

namespace pinnace {
namespace {

using Stage = Progress::Stage;

void SetTerminated(const Progress::Exit& exit, v1::ContainerState& state) {
  v1::ContainerStateTerminated& terminated = *state.mutable_terminated();
  terminated.set_exit_code(exit.code);
  terminated.set_reason(exit.code == 0 ? "Completed" : "Error");
  *terminated.mutable_started_at() = ToTimestamp(exit.started);
  *terminated.mutable_finished_at() = ToTimestamp(exit.finished);
}

v1::ContainerStatus StatusOf(const v1::Container& container, const Progress& progress, bool ready) {
  v1::ContainerStatus status;
  status.set_name(container.name());
  status.set_image(container.image());
  status.set_restart_count(progress.restarts);
  status.set_started(progress.stage == Stage::kRunning);
  status.set_ready(status.started() && ready);
  v1::ContainerState& state = *status.mutable_state();
  if (progress.last_exit) {
    SetTerminated(*progress.last_exit,
                  progress.stage == Stage::kEnded ? state : *status.mutable_last_state());
  }
  if (progress.stage == Stage::kCreating) {
    state.mutable_waiting()->set_reason("ContainerCreating");
  } else if (progress.stage == Stage::kRunning) {
    *state.mutable_running()->mutable_started_at() = ToTimestamp(progress.since);
  } else if (progress.stage == Stage::kBackingOff) {
    state.mutable_waiting()->set_reason("CrashLoopBackOff");
    state.mutable_waiting()->set_message(
        absl::StrCat("back-off ", absl::FormatDuration(progress.RestartDelay()),
                     " restarting failed container=", container.name()));
  }
  return status;
}

// An init container succeeds in no time, as the pod starts.
v1::ContainerStatus InitStatusOf(const v1::Container& container, absl::Time started) {
  v1::ContainerStatus status = StatusOf(
      container, {.stage = Stage::kEnded, .last_exit = Progress::Exit{started, started, 0}}, false);
  status.set_ready(true);
  return status;
}

class SimulatedPod final : public RunningPod {
 public:
  SimulatedPod(Environment env, Subnet& subnet, bool endless, const v1::Pod& pod,
               PodListener listener)
      : env_(env),
        subnet_(subnet),
        endless_(endless),
        host_(subnet.Acquire(pod.status().pod_ip())),
        listener_(std::move(listener)),
        progress_(Progress::FromStatus(pod.status(), env.clock.Now())),
        admitted_(progress_.since) {
    if (pod.status().has_start_time()) admitted_ = FromTimestamp(pod.status().start_time());
  }
  ~SimulatedPod() override { subnet_.Release(host_); }

  std::optional<PodState> Sync(const v1::Pod& pod) override {
    const absl::Time now = env_.clock.Now();
    Script script = ScriptOf(pod);
    if (endless_) script.run_for = absl::InfiniteDuration();
    const auto is_to_crash = [&](const v1::Container& container) {
      return IsOrderedToCrash(pod, container.name(), progress_.restarts);
    };
    if (absl::c_any_of(pod.spec().containers(), is_to_crash) ||
        absl::c_any_of(pod.spec().init_containers(), is_to_crash)) {
      progress_.Crash(pod.spec().restart_policy() != "Never", now);
    }
    progress_.Advance(script, now);
    timer_.Cancel();
    if (const absl::Time next = progress_.NextChange(script); next != absl::InfiniteFuture()) {
      timer_ = env_.executor.RunAfter(next - now, [this] { listener_.on_change(); });
    }
    Complain(std::move(script.complaints));

    const bool created = progress_.stage != Stage::kCreating;
    PodState state{.ip = created ? subnet_.Address(host_) : "",
                   .initialized = created,
                   .ended = progress_.stage == Stage::kEnded,
                   .ignores_gates = endless_};
    for (const v1::Container& container : pod.spec().init_containers()) {
      state.init_containers.push_back(created && !IsSidecar(container)
                                          ? InitStatusOf(container, admitted_)
                                          : StatusOf(container, progress_, true));
    }
    for (const v1::Container& container : pod.spec().containers()) {
      state.containers.push_back(StatusOf(container, progress_, script.ready));
    }
    return state;
  }

  void Stop(absl::Duration) override { progress_.Terminate(env_.clock.Now()); }

 private:
  void Complain(std::vector<std::string> complaints) {
    if (std::exchange(complained_, !complaints.empty()) || complaints.empty()) return;
    complaint_ = env_.executor.RunAfter({}, [this, complaints = std::move(complaints)] {
      for (const std::string& text : complaints)
        listener_.on_event(true, "InvalidAnnotation", text);
    });
  }

  Environment env_;
  Subnet& subnet_;
  const bool endless_;
  const uint8_t host_;
  bool complained_ = false;
  PodListener listener_;
  Progress progress_;
  absl::Time admitted_;
  Timer timer_;
  Timer complaint_;
};

}  // namespace

void SimulatedRuntime::Describe(v1::Node& node) {
  v1::NodeStatus& status = *node.mutable_status();
  for (const auto& [resource, amount] : {std::pair{"cpu", "8"},
                                         {"memory", "32Gi"},
                                         {"ephemeral-storage", "100Gi"},
                                         {"pods", "110"}}) {
    if (!status.capacity().contains(resource)) {
      (*status.mutable_capacity())[resource].set_value(amount);
    }
  }
  status.clear_addresses();
  const std::string& name = node.metadata().name();
  for (const auto& [type, value] :
       {std::pair{"InternalIP", SubnetOf(name).node_address()}, {"Hostname", name}}) {
    v1::NodeAddress& address = *status.add_addresses();
    address.set_type(type);
    address.set_address(value);
  }
  v1::NodeSystemInfo& info = *status.mutable_node_info();
  info.set_kubelet_version(absl::StrCat(kKubernetesVersion, "+simulated"));
  info.set_container_runtime_version(absl::StrCat("simulated://", kVersion));
  info.set_os_image("simulated");
}

std::unique_ptr<RunningPod> SimulatedRuntime::Run(const v1::Pod& pod, PodListener listener) {
  return std::make_unique<SimulatedPod>(env_, SubnetOf(pod.spec().node_name()),
                                        pods_ == Pods::kEndless, pod, std::move(listener));
}

Subnet& SimulatedRuntime::SubnetOf(const std::string& node) {
  return subnets_.try_emplace(node, node).first->second;
}

}  // namespace pinnace
