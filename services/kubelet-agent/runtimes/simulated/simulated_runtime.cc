#include "services/kubelet-agent/runtimes/simulated/simulated_runtime.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/base/version.h"
#include "libs/faults/crash.h"
#include "libs/faults/node_stop.h"
#include "libs/object/times.h"
#include "libs/views/resources.h"
#include "services/kubelet-agent/runtimes/simulated/progress.h"
#include "services/kubelet-agent/runtimes/simulated/script.h"

namespace pinnace::kubelet_agent {
namespace {

using State = Progress::State;

constexpr struct {
  const char* resource;
  const char* amount;
} kDefaultCapacity[] = {
    {"cpu", "8"}, {"memory", "32Gi"}, {"ephemeral-storage", "100Gi"}, {"pods", "110"}};

void SetTerminated(const Progress::Exit& exit, v1::ContainerState& state) {
  v1::ContainerStateTerminated& terminated = *state.mutable_terminated();
  terminated.set_exit_code(exit.code);
  terminated.set_reason(exit.code == 0 ? "Completed" : "Error");
  if (exit.with_node) terminated.set_reason(kLostWithNodeReason);
  *terminated.mutable_started_at() = ToTimestamp(exit.started);
  *terminated.mutable_finished_at() = ToTimestamp(exit.finished);
}

v1::ContainerStatus StatusOf(const v1::Container& container, const Progress& progress, bool ready) {
  v1::ContainerStatus status;
  status.set_name(container.name());
  status.set_image(container.image());
  status.set_restart_count(progress.restarts);
  status.set_started(progress.state == State::kRunning);
  status.set_ready(status.started() && ready);
  v1::ContainerState& state = *status.mutable_state();
  if (progress.last_exit) {
    const bool is_current = progress.state == State::kEnded || progress.state == State::kRebooting;
    SetTerminated(*progress.last_exit, is_current ? state : *status.mutable_last_state());
  }
  if (progress.state == State::kCreating) {
    state.mutable_waiting()->set_reason("ContainerCreating");
  } else if (progress.state == State::kRunning) {
    *state.mutable_running()->mutable_started_at() = ToTimestamp(progress.since);
  } else if (progress.state == State::kBackingOff) {
    state.mutable_waiting()->set_reason("CrashLoopBackOff");
    state.mutable_waiting()->set_message(
        absl::StrCat("back-off ", absl::FormatDuration(progress.RestartDelay()),
                     " restarting failed container=", container.name()));
  }
  return status;
}

// Returns the status of an init container, which succeeds in no time as the pod starts.
v1::ContainerStatus InitStatusOf(const v1::Container& container, const Progress& pod) {
  const Progress own{.state = State::kEnded,
                     .restarts = pod.init_restarts,
                     .last_exit = Progress::Exit{pod.initialized, pod.initialized, 0}};
  v1::ContainerStatus status = StatusOf(container, own, /*ready=*/false);
  status.set_ready(true);
  return status;
}

bool ShowsRunning(const v1::PodStatus& status) {
  return !status.container_statuses().empty() && status.container_statuses(0).state().has_running();
}

class SimulatedPod final : public RunningPod {
 public:
  SimulatedPod(Environment env, SimulatedNode& node, bool endless, const v1::Pod& pod,
               PodListener listener)
      : env_(env),
        node_(node),
        endless_(endless),
        host_(node.subnet.Acquire(pod.status().pod_ip())),
        listener_(std::move(listener)),
        progress_(Progress::FromStatus(pod.status(), env.clock.Now())) {}
  ~SimulatedPod() override { node_.subnet.Release(host_); }

  std::optional<PodState> Sync(const v1::Pod& pod) override {
    timer_.Cancel();
    if (node_.is_down()) return std::nullopt;
    const absl::Time now = env_.clock.Now();
    const bool restart = pod.spec().restart_policy() != "Never";
    if (booted_ != node_.booted) {
      booted_ = node_.booted;
      progress_ = Progress::AfterBoot(pod.status(), node_.booted, restart, now);
    }
    if (stopping_) progress_.Terminate(now);

    Script script = ScriptOf(pod);
    if (endless_) script.run_for = absl::InfiniteDuration();
    const auto is_to_crash = [&](const v1::Container& container) {
      return IsOrderedToCrash(pod, container.name(), progress_.restarts);
    };
    if (absl::c_any_of(pod.spec().containers(), is_to_crash) ||
        absl::c_any_of(pod.spec().init_containers(), is_to_crash)) {
      progress_.Crash(restart, now);
    }
    // The status must show that a run was lost with its node before the next run starts.
    const bool loss_is_unseen = progress_.state == State::kRebooting && ShowsRunning(pod.status());
    if (!loss_is_unseen) Advance(script, now);
    Complain(std::move(script.complaints));
    return StateOf(pod, script.ready);
  }

  void Stop(absl::Duration) override { stopping_ = true; }

 private:
  PodState StateOf(const v1::Pod& pod, bool ready) const {
    const bool created = progress_.state != State::kCreating;
    const bool has_sandbox = created && progress_.state != State::kRebooting;
    PodState state{.ip = has_sandbox ? node_.subnet.Address(host_) : "",
                   .initialized = created,
                   .ended = progress_.state == State::kEnded,
                   .ignores_gates = endless_};
    for (const v1::Container& container : pod.spec().init_containers()) {
      state.init_containers.push_back(created && !IsSidecar(container)
                                          ? InitStatusOf(container, progress_)
                                          : StatusOf(container, progress_, /*ready=*/true));
    }
    for (const v1::Container& container : pod.spec().containers()) {
      state.containers.push_back(StatusOf(container, progress_, ready));
    }
    return state;
  }

  // Makes the changes that are due, and sets the timer for the next.
  void Advance(const Script& script, absl::Time now) {
    progress_.Advance(script, now);
    const absl::Time next = progress_.NextChange(script);
    if (next == absl::InfiniteFuture()) return;
    timer_ = env_.executor.RunAfter(next - now, [this] { listener_.on_change(); });
  }

  // Records an event for each unreadable annotation, unless the last sync found some too.
  void Complain(std::vector<std::string> complaints) {
    const bool already_reported = complained_;
    complained_ = !complaints.empty();
    if (already_reported || complaints.empty()) return;
    complaint_ = env_.executor.RunAfter({}, [this, complaints = std::move(complaints)] {
      for (const std::string& text : complaints) {
        listener_.on_event(EventType::kWarning, "InvalidAnnotation", text);
      }
    });
  }

  Environment env_;
  SimulatedNode& node_;
  const bool endless_;
  const uint8_t host_;       // The last byte of the pod's address.
  bool complained_ = false;  // Whether the last sync found an unreadable annotation.
  bool stopping_ = false;
  PodListener listener_;
  Progress progress_;
  absl::Time booted_ = absl::InfinitePast();  // The boot of the node that `progress_` allows for.
  Timer timer_;
  Timer complaint_;
};

}  // namespace

void SimulatedRuntime::Describe(v1::Node& node) {
  v1::NodeStatus& status = *node.mutable_status();
  for (const auto& [resource, amount] : kDefaultCapacity) {
    if (!status.capacity().contains(resource)) {
      (*status.mutable_capacity())[resource].set_value(amount);
    }
  }
  status.clear_addresses();
  const std::string& name = node.metadata().name();
  SimulatedNode& simulated = NodeNamed(name);
  simulated.stopped = std::max(simulated.stopped, StoppedAt(*Object::From(node)));
  for (const auto& [type, value] :
       {std::pair{"InternalIP", simulated.subnet.node_address()}, {"Hostname", name}}) {
    v1::NodeAddress& address = *status.add_addresses();
    address.set_type(type);
    address.set_address(value);
  }
  v1::NodeSystemInfo& info = *status.mutable_node_info();
  info.set_kubelet_version(absl::StrCat(kKubernetesVersion, "+simulated"));
  info.set_container_runtime_version(absl::StrCat("simulated://", kVersion));
  info.set_os_image("simulated");
}

bool SimulatedRuntime::FollowNode(const Object& stored) {
  SimulatedNode& node = NodeNamed(std::string(stored.name()));
  node.stopped = std::max(node.stopped, StoppedAt(stored));
  const absl::Time booted = BootedAt(stored);
  const bool rebooted = booted != node.booted;
  node.booted = booted;
  return rebooted;
}

std::optional<std::string> SimulatedRuntime::NextBootId(const std::string& name) {
  const SimulatedNode& node = NodeNamed(name);
  return BootIdAt(node.is_down() ? std::max(env_.clock.Now(), node.stopped) : node.booted);
}

std::unique_ptr<RunningPod> SimulatedRuntime::Run(const v1::Pod& pod, PodListener listener) {
  return std::make_unique<SimulatedPod>(env_, NodeNamed(pod.spec().node_name()),
                                        pods_ == Pods::kEndless, pod, std::move(listener));
}

SimulatedNode& SimulatedRuntime::NodeNamed(const std::string& name) {
  return nodes_.try_emplace(name, name).first->second;
}

}  // namespace pinnace::kubelet_agent
