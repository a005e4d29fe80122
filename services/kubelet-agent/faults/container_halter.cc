#include "services/kubelet-agent/faults/container_halter.h"

#include <bit>
#include <utility>

#include <absl/strings/str_cat.h>

namespace pinnace::kubelet_agent {
namespace {

constexpr absl::Duration kHaltTimeout = absl::Seconds(10);
constexpr absl::Duration kRoundPause = absl::Milliseconds(20);

// A stalled freeze is thawed in rounds 4, 8, 16 and so on.
bool IsRoundToThawIn(unsigned round) { return round >= 4 && std::has_single_bit(round); }

}  // namespace

ContainerHalter::ContainerHalter(Environment env, Cri& cri, const PodCgroups& cgroups,
                                 FindStartingPods find_starting_pods)
    : env_(env), cri_(cri), cgroups_(cgroups), find_starting_pods_(std::move(find_starting_pods)) {}

void ContainerHalter::Begin(Halt halt, OnApplied done) {
  halt_ = halt;
  done_ = std::move(done);
  deadline_ = env_.clock.Now() + kHaltTimeout;
  rounds_of_freezing_ = 0;
  ListSandboxes();
}

void ContainerHalter::ListSandboxes() {
  listing_.starting_pods = find_starting_pods_();
  const auto on_reply = [this](absl::StatusOr<cri::ListPodSandboxResponse> listed) {
    if (!listed.ok()) {
      Finish(listed.status());
      return;
    }
    listing_.sandboxes = *std::move(listed);
    ListContainers();
  };
  step_ =
      cri_.Call<cri::ListPodSandboxResponse>(cri::ListPodSandboxRequest(), on_reply, kHaltTimeout);
}

void ContainerHalter::ListContainers() {
  const auto on_reply = [this](absl::StatusOr<cri::ListContainersResponse> listed) {
    if (!listed.ok()) {
      Finish(listed.status());
      return;
    }
    listing_.containers = *std::move(listed);
    Act();
  };
  step_ =
      cri_.Call<cri::ListContainersResponse>(cri::ListContainersRequest(), on_reply, kHaltTimeout);
}

void ContainerHalter::Act() {
  absl::StatusOr<CgroupsById> cgroups = cgroups_.List();
  if (!cgroups.ok()) {
    Finish(cgroups.status());
    return;
  }
  listing_.cgroups = *std::move(cgroups);
  const HaltPlan plan = PlanHalt(halt_, listing_);

  if (!plan.to_halt.empty()) {
    const bool freeze = halt_ == Halt::kFreeze;
    const absl::Status outcome = freeze ? FreezeEach(plan.to_halt) : KillEach(plan.to_halt);
    if (!outcome.ok()) {
      Finish(outcome);
      return;
    }
    TryAgain(absl::StrCat("container ", plan.to_halt.front(),
                          freeze ? " is not yet frozen" : " has not yet died"));
    return;
  }
  if (!listing_.starting_pods.empty()) {
    TryAgain("a pod is still being started");
    return;
  }
  if (!plan.to_await.empty()) {
    TryAgain(absl::StrCat("containerd says that container ", plan.to_await.front(),
                          " runs, but no cgroup shows its processes"));
    return;
  }
  Finish(absl::OkStatus());
}

absl::Status ContainerHalter::FreezeEach(const std::vector<std::string>& ids) {
  ++rounds_of_freezing_;
  const bool thaw_stalled = !cgroups_.is_v2() && IsRoundToThawIn(rounds_of_freezing_);

  absl::Status outcome;
  for (const std::string& id : ids) {
    const Cgroup& cgroup = listing_.cgroups.at(id);
    if (thaw_stalled && cgroup.freezer == Cgroup::Freezer::kFreezing) {
      outcome.Update(cgroups_.Thaw(cgroup));
    } else {
      outcome.Update(cgroups_.Freeze(cgroup));
    }
  }
  return outcome;
}

absl::Status ContainerHalter::KillEach(const std::vector<std::string>& ids) {
  absl::Status outcome;
  for (const std::string& id : ids) outcome.Update(cgroups_.Kill(listing_.cgroups.at(id)));
  return outcome;
}

void ContainerHalter::TryAgain(absl::string_view obstacle) {
  if (env_.clock.Now() >= deadline_) {
    Finish(absl::DeadlineExceededError(
        absl::StrCat("after ", absl::FormatDuration(kHaltTimeout), ", ", obstacle)));
    return;
  }
  step_ = env_.executor.RunAfter(kRoundPause, [this] { ListSandboxes(); });
}

void ContainerHalter::Finish(const absl::Status& outcome) {
  listing_ = {};
  OnApplied done = std::exchange(done_, nullptr);
  done(outcome);
}

}  // namespace pinnace::kubelet_agent
