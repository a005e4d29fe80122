#include "services/kubelet-agent/runtimes/cri/cri_runtime.h"

#include <functional>
#include <utility>

#include <absl/algorithm/container.h>

#include "services/kubelet-agent/runtimes/cri/cri_pod.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/app_armor.h"

namespace pinnace::kubelet_agent {
namespace {

// The grace period of a container that still runs though its pod has ended or left the node.
constexpr absl::Duration kLeftoverContainerGrace = absl::Seconds(2);
// The grace period, at a shutdown, of a pod whose spec the agent has not been able to read. It is
// the default of terminationGracePeriodSeconds.
constexpr absl::Duration kUnknownPodsGrace = absl::Seconds(30);

}  // namespace

CriRuntime::CriRuntime(Environment env, Parts parts, Options options)
    : setups_(parts.setups),
      machine_(std::move(options.machine)),
      kernel_(options.kernel),
      listener_{.on_change = [] {}, .bound_pods = [] { return std::optional<BoundPods>(); }},
      monitor_(env, parts.cri, std::move(options.find_address), [this] { OnMonitorChanged(); }),
      sandbox_trial_(env, parts.cri, monitor_.cgroup_parent(), [this] { listener_.on_change(); }),
      pleg_(env, parts.cri, std::move(options.read_kernel_log),
            std::bind_front(&CriRuntime::OnListed, this)),
      cleaner_(env, parts.cri, pleg_, [this] { CollectGarbage(); }),
      prober_(parts.prober),
      context_{.env = env,
               .cri = parts.cri,
               .pleg = pleg_,
               .images = parts.images,
               .prober = prober_,
               .sandbox_trial = sandbox_trial_,
               .host_ip = monitor_.address(),
               .cgroup_parent = monitor_.cgroup_parent(),
               .cgroup_v2 = kernel_.cgroup_v2,
               .suspended = suspended_} {}

void CriRuntime::Attach(RuntimeListener listener) { listener_ = std::move(listener); }

void CriRuntime::Describe(v1::Node& node) {
  v1::NodeStatus& status = *node.mutable_status();
  status.mutable_capacity()->insert(machine_.capacity().begin(), machine_.capacity().end());
  *status.mutable_node_info() = machine_.node_info();
  *status.mutable_daemon_endpoints() = machine_.daemon_endpoints();
  monitor_.Describe(status);
  status.clear_addresses();
  for (const auto& [type, value] :
       {std::pair{"InternalIP", monitor_.address()}, {"Hostname", node.metadata().name()}}) {
    if (value.empty()) continue;
    v1::NodeAddress& address = *status.add_addresses();
    address.set_type(type);
    address.set_address(value);
  }
}

std::optional<absl::Status> CriRuntime::Health() const {
  return WorstOf({monitor_.health(), network_health_, sandbox_trial_.health()});
}

void CriRuntime::SetNetworkHealth(std::optional<absl::Status> health) {
  network_health_ = std::move(health);
  listener_.on_change();
}

std::optional<std::string> CriRuntime::WhyUnsupported(const v1::Pod& pod) const {
  std::optional<std::string> why = setups_.WhyUnsupported(pod);
  if (!why && !kernel_.app_armor) why = WhyPodNeedsAppArmor(pod.spec());
  return why;
}

std::unique_ptr<RunningPod> CriRuntime::Run(const v1::Pod& pod, PodListener listener) {
  const std::string& uid = pod.metadata().uid();
  auto running = std::make_unique<CriPod>(context_, setups_, pod, std::move(listener), [this, uid] {
    pods_.erase(uid);
    relist_ = pleg_.Relist([] {});  // Each relist ends with a garbage collection.
  });
  pods_[uid] = running.get();
  if (shutting_down_) running->ShutDown();
  return running;
}

void CriRuntime::OnMonitorChanged() {
  if (known_cgroup_parent_ != monitor_.cgroup_parent()) {
    known_cgroup_parent_ = monitor_.cgroup_parent();
    sandbox_trial_.Request();
    for (const auto& [uid, pod] : pods_) pod->SyncSoon();
  }
  listener_.on_change();
}

void CriRuntime::Suspend() {
  resumption_.Cancel();
  if (suspended_) return;
  suspended_ = true;
  prober_.Suspend();
  for (const auto& [uid, pod] : pods_) pod->AbandonStarts();
}

// A relist comes first, so that no killed container is probed or reported as running.
void CriRuntime::Resume() {
  if (!suspended_) return;
  resumption_ = pleg_.Relist([this] {
    suspended_ = false;
    prober_.Resume();
    for (const auto& [uid, pod] : pods_) pod->SyncSoon();
  });
}

absl::btree_set<std::string> CriRuntime::StartingPods() const {
  absl::btree_set<std::string> starting;
  for (const auto& [uid, pod] : pods_) {
    if (pod->IsCreating()) starting.insert(uid);
  }
  return starting;
}

// A relist comes first, so that a container which has just finished is not marked as interrupted.
void CriRuntime::ShutDown(Task done) {
  on_shut_down_ = std::move(done);
  shutdown_relist_ = pleg_.Relist([this] {
    shutting_down_ = true;
    for (const auto& [uid, pod] : pods_) pod->ShutDown();
    ContinueShutdown();
  });
}

// This runs after each relist and before any pod's next sync, so a container is always marked as
// interrupted before it is signalled.
void CriRuntime::ContinueShutdown() {
  bool all_stopped = StartingPods().empty();
  for (const auto& [uid, runtime_pod] : pleg_.pods()) {
    for (const Sandbox& sandbox : runtime_pod.sandboxes) {
      if (sandbox.ready) setups_.MarkInterrupted(uid, sandbox.id);
    }
    for (const ContainerRun& run : runtime_pod.runs) {
      if (!run.alive()) continue;
      all_stopped = false;
      setups_.MarkInterrupted(uid, run.id());
      if (!pods_.contains(uid)) cleaner_.StopContainer(run.id(), kUnknownPodsGrace);
    }
  }
  if (!all_stopped || !on_shut_down_) return;
  Task done = std::exchange(on_shut_down_, nullptr);
  done();
}

void CriRuntime::OnListed(const absl::btree_set<std::string>& changed) {
  const bool is_first_relist = !listed_;
  listed_ = true;
  for (const auto& [uid, pod] : pods_) {
    if (is_first_relist || changed.contains(uid)) pod->SyncSoon();
  }
  CollectGarbage();
  if (shutting_down_) ContinueShutdown();
}

void CriRuntime::CollectGarbage() {
  const std::optional<BoundPods> bound = listener_.bound_pods();
  if (!bound) return;
  const auto is_live = [&](const std::string& uid) {
    return pods_.contains(uid) || bound->live.contains(uid);
  };
  for (const auto& [uid, runtime_pod] : pleg_.pods()) {
    if (!is_live(uid)) CleanUpPod(runtime_pod, /*pod_is_deleted=*/!bound->ended.contains(uid));
  }
  for (const std::string& uid : setups_.List()) {
    if (is_live(uid) || bound->ended.contains(uid) || pleg_.pods().contains(uid)) continue;
    setups_.Release(uid);
  }
}

void CriRuntime::CleanUpPod(const RuntimePod& runtime_pod, bool pod_is_deleted) {
  bool any_alive = false;
  for (const ContainerRun& run : runtime_pod.runs) {
    if (!run.alive()) continue;
    cleaner_.StopContainer(run.id(), kLeftoverContainerGrace);
    any_alive = true;
  }
  if (any_alive) return;
  for (const Sandbox& sandbox : runtime_pod.sandboxes) {
    if (sandbox.ready) {
      cleaner_.StopSandbox(sandbox.id, /*on_success=*/nullptr);
    } else if (pod_is_deleted) {
      cleaner_.RemoveSandbox(sandbox.id);  // Its containers and its address go with it.
    }
  }
  if (!pod_is_deleted || !runtime_pod.sandboxes.empty()) return;
  for (const ContainerRun& run : runtime_pod.runs) {
    cleaner_.RemoveContainer(run.id(), /*on_success=*/nullptr);
  }
}

}  // namespace pinnace::kubelet_agent
