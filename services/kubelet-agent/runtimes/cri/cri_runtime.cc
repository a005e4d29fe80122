#include "services/kubelet-agent/runtimes/cri/cri_runtime.h"

#include <utility>

#include <absl/algorithm/container.h>

#include "services/kubelet-agent/runtimes/cri/cri_pod.h"
#include "services/kubelet-agent/runtimes/cri/home/app_armor.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr absl::Duration kOrphansGrace = absl::Seconds(2);
// At a shutdown, for a pod whose spec the agent has not been able to read. It is the default.
constexpr absl::Duration kUnknownPodsGrace = absl::Seconds(30);

}  // namespace

CriRuntime::CriRuntime(Environment env, Parts parts, Options options)
    : homes_(parts.homes),
      machine_(std::move(options.machine)),
      kernel_(options.kernel),
      listener_{.on_change = [] {}, .bound_pods = [] { return std::optional<BoundPods>(); }},
      facts_(env, parts.cri, std::move(options.find_address), [this] { OnFactsChanged(); }),
      sandbox_trial_(env, parts.cri, facts_.cgroup_parent(), [this] { listener_.on_change(); }),
      inventory_(env, parts.cri, std::move(options.read_kernel_log),
                 std::bind_front(&CriRuntime::OnListed, this)),
      chores_(env, parts.cri, inventory_, [this] { Sweep(); }),
      prober_(parts.prober),
      context_{env,
               parts.cri,
               inventory_,
               parts.images,
               prober_,
               sandbox_trial_,
               facts_.address(),
               facts_.cgroup_parent(),
               kernel_.cgroup_v2,
               held_} {}

void CriRuntime::Attach(RuntimeListener listener) { listener_ = std::move(listener); }

void CriRuntime::Describe(v1::Node& node) {
  v1::NodeStatus& status = *node.mutable_status();
  status.mutable_capacity()->insert(machine_.capacity().begin(), machine_.capacity().end());
  *status.mutable_node_info() = machine_.node_info();
  *status.mutable_daemon_endpoints() = machine_.daemon_endpoints();
  facts_.Describe(status);
  status.clear_addresses();
  for (const auto& [type, value] :
       {std::pair{"InternalIP", facts_.address()}, {"Hostname", node.metadata().name()}}) {
    if (value.empty()) continue;
    v1::NodeAddress& address = *status.add_addresses();
    address.set_type(type);
    address.set_address(value);
  }
}

std::optional<absl::Status> CriRuntime::Health() const {
  return WorstOf({facts_.health(), network_health_, sandbox_trial_.health()});
}

void CriRuntime::SetNetworkHealth(std::optional<absl::Status> health) {
  network_health_ = std::move(health);
  listener_.on_change();
}

std::optional<std::string> CriRuntime::WhyRefused(const v1::Pod& pod) const {
  std::optional<std::string> why = homes_.WhyRefused(pod);
  if (!why && !kernel_.app_armor) why = WhyPodNeedsAppArmor(pod.spec());
  return why;
}

std::unique_ptr<RunningPod> CriRuntime::Run(const v1::Pod& pod, PodListener listener) {
  const std::string& uid = pod.metadata().uid();
  auto running = std::make_unique<CriPod>(context_, homes_, pod, std::move(listener), [this, uid] {
    pods_.erase(uid);
    refresh_ = inventory_.Refresh([] {});  // For the sweep that follows it.
  });
  pods_[uid] = running.get();
  if (shutting_down_) running->ShutDown();
  return running;
}

void CriRuntime::OnFactsChanged() {
  if (known_cgroup_parent_ != facts_.cgroup_parent()) {
    known_cgroup_parent_ = facts_.cgroup_parent();
    sandbox_trial_.Request();
    for (const auto& [uid, pod] : pods_) pod->PlanSoon();
  }
  listener_.on_change();
}

void CriRuntime::Hold() {
  release_.Cancel();
  if (std::exchange(held_, true)) return;
  prober_.Suspend();
  for (const auto& [uid, pod] : pods_) pod->AbandonStarts();
}

// The listing comes first, so that no killed container is probed or reported as running.
void CriRuntime::Release() {
  if (!held_) return;
  release_ = inventory_.Refresh([this] {
    held_ = false;
    prober_.Resume();
    for (const auto& [uid, pod] : pods_) pod->PlanSoon();
  });
}

absl::btree_set<std::string> CriRuntime::StartingPods() const {
  absl::btree_set<std::string> starting;
  for (const auto& [uid, pod] : pods_) {
    if (pod->IsMaking()) starting.insert(uid);
  }
  return starting;
}

// The listing comes first, so that a container which has just finished is not taken for
// interrupted.
void CriRuntime::ShutDown(Task done) {
  on_shut_down_ = std::move(done);
  shutdown_listing_ = inventory_.Refresh([this] {
    shutting_down_ = true;
    for (const auto& [uid, pod] : pods_) pod->ShutDown();
    ContinueShutdown();
  });
}

// Runs after each listing and before any pod's next plan, so a mark always precedes its signal.
void CriRuntime::ContinueShutdown() {
  bool at_rest = StartingPods().empty();
  for (const auto& [uid, contents] : inventory_.pods()) {
    for (const Sandbox& sandbox : contents.sandboxes) {
      if (sandbox.ready) homes_.MarkInterrupted(uid, sandbox.id);
    }
    for (const ContainerRun& run : contents.runs) {
      if (!run.alive()) continue;
      at_rest = false;
      homes_.MarkInterrupted(uid, run.id());
      if (!pods_.contains(uid)) chores_.StopContainer(run.id(), kUnknownPodsGrace);
    }
  }
  if (at_rest && on_shut_down_) std::exchange(on_shut_down_, nullptr)();
}

void CriRuntime::OnListed(const absl::btree_set<std::string>& changed) {
  const bool first = !std::exchange(listed_, true);
  for (const auto& [uid, pod] : pods_) {
    if (first || changed.contains(uid)) pod->PlanSoon();
  }
  Sweep();
  if (shutting_down_) ContinueShutdown();
}

void CriRuntime::Sweep() {
  const std::optional<BoundPods> bound = listener_.bound_pods();
  if (!bound) return;
  const auto is_live = [&](const std::string& uid) {
    return pods_.contains(uid) || bound->live.contains(uid);
  };
  for (const auto& [uid, contents] : inventory_.pods()) {
    if (!is_live(uid)) Dismantle(contents, /*remove=*/!bound->ended.contains(uid));
  }
  for (const std::string& uid : homes_.List()) {
    if (is_live(uid) || bound->ended.contains(uid) || inventory_.pods().contains(uid)) continue;
    homes_.Release(uid);
  }
}

void CriRuntime::Dismantle(const PodContents& contents, bool remove) {
  bool any_alive = false;
  for (const ContainerRun& run : contents.runs) {
    if (run.alive()) chores_.StopContainer(run.id(), kOrphansGrace);
    any_alive |= run.alive();
  }
  if (any_alive) return;
  for (const Sandbox& sandbox : contents.sandboxes) {
    if (sandbox.ready) {
      chores_.StopSandbox(sandbox.id, nullptr);
    } else if (remove) {
      chores_.RemoveSandbox(sandbox.id);  // Its containers and its address go with it.
    }
  }
  if (!remove || !contents.sandboxes.empty()) return;
  for (const ContainerRun& run : contents.runs) chores_.RemoveContainer(run.id(), nullptr);
}

}  // namespace pinnace::kubelet_agent
