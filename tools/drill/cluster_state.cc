#include "tools/drill/cluster_state.h"

#include <algorithm>
#include <utility>

#include <absl/algorithm/container.h>

#include "libs/object/times.h"
#include "libs/object/well_known.h"
#include "libs/views/jobs.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/lease.pb.h"
#include "tools/inspect/pod_state.h"

namespace pinnace::drill {
namespace {

bool IsStop(const v1::Fault* fault) { return fault != nullptr && fault->type() == v1::Fault::STOP; }

}  // namespace

bool ClusterState::Apply(const ObjectPtr& before, const ObjectPtr& after, absl::Time now) {
  const Kind& kind = (after != nullptr ? after : before)->kind();
  if (&kind == &kinds::kLease && after != nullptr) OnLeaseRenewed(*after, now);
  const bool is_indexed = index_.Apply(before, after);
  if (!is_indexed) return false;
  if (&kind == &kinds::kPod && before != nullptr) {
    if (after != nullptr && after->uid() == before->uid()) {
      OnPodUpdated(*before, *after, now);
    } else {
      OnPodRemoved(before, now);
    }
  }
  if (&kind == &kinds::kJob) OnJobChanged(before, after);
  return true;
}

void ClusterState::OnPodRemoved(const ObjectPtr& pod, absl::Time now) {
  const bool was_stale = stale_.erase(std::string(pod->uid())) > 0;
  unseen_restarts_.erase(inspect::RefTo(*pod));
  index_.SetPresumedUnready(*pod, /*unready=*/false);
  const v1::Fault* silence = SilenceOfNode(pod->node_name());
  if (was_stale || IsStop(silence)) return;
  if (silence != nullptr) {
    lingering_.push_back({pod, absl::InfiniteFuture()});
  } else if (const v1::Fault* delay = DelayFaultOf(NodeTarget(pod->node_name()))) {
    lingering_.push_back({pod, now + DelayOf(*delay)});
  }
}

void ClusterState::OnPodUpdated(const Object& before, const Object& after, absl::Time now) {
  if (const auto stale = stale_.find(after.uid()); stale != stale_.end()) {
    // The controller-manager may mark a pod not ready, but only its agent marks it ready.
    const bool became_ready = !IsPodReady(before) && IsPodReady(after);
    if (became_ready || HasEnded(after) || inspect::TotalRestartsOf(after) > stale->second) {
      stale_.erase(stale);
      index_.SetPresumedUnready(after, /*unready=*/false);
    }
  } else if (IsPodReady(before) && IsPodReady(after) &&
             inspect::TotalRestartsOf(after) > inspect::TotalRestartsOf(before)) {
    unseen_restarts_[inspect::RefTo(after)] = {.reported_late =
                                                   HasYetToReport(after.node_name(), now)};
    index_.SetPresumedUnready(after, /*unready=*/true);
  }
}

void ClusterState::OnJobChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (after != nullptr) {
    expired_jobs_.erase(inspect::RefTo(*after));
    return;
  }
  const auto job = before->As<v1::Job>();
  if (job.spec().has_ttl_seconds_after_finished() && FinishTimeOf(job.status())) {
    expired_jobs_[inspect::RefTo(*before)] = before;
  }
}

void ClusterState::OnLeaseRenewed(const Object& lease, absl::Time now) {
  const auto unheard = unheard_.find(lease.name());
  if (unheard == unheard_.end() || lease.ns() != kNodeLeaseNamespace) return;
  const auto spec = Object::Parsed<v1::LeaseSpec>(lease.spec_bytes());
  // A Lease's times are cut to the microsecond, so the renewal took place before this time.
  const absl::Time renewed_before = FromTimestamp(spec.renew_time()) + absl::Microseconds(1);
  const absl::Time end_of_silence = unheard->second;
  if (renewed_before <= end_of_silence) return;
  ExpectReportBy(unheard->first, now + kTimeToReport);
  EndLingering(lease.name(), now);
  unheard_.erase(unheard);
}

void ClusterState::ExpectReportBy(const std::string& node, absl::Time time) {
  reported_by_[node] = time;
  all_reported_by_ = std::max(all_reported_by_, time);
}

// An agent renews its Lease as soon as it reconnects, so that renewal normally shows that the node
// is back. A pause is the exception, because it need not break the agent's connection: the messages
// that the agent had sent arrive at once, while its next renewal may be far off. So after a pause
// the drill waits only for a fixed time.
void ClusterState::AwaitReport(const std::string& node, const v1::Fault& healed, absl::Time now) {
  if (healed.type() != v1::Fault::PAUSE) {
    unheard_[node] = now;
    return;
  }
  ExpectReportBy(node, now + 2 * kTimeToReport);
  EndLingering(node, now + kTimeToReport);
}

void ClusterState::OnFault(const v1::Fault& fault) {
  if (fault.type() == v1::Fault::DELAY) delays_[fault.target()] = fault;
  if (!CutsOff(fault.type())) return;
  silences_[fault.target()] = fault;
  const std::optional<std::string> node = NodeOfTarget(fault.target());
  if (!node) return;
  unheard_.erase(*node);
  if (IsStop(&fault)) {
    std::erase_if(lingering_,
                  [&](const LingeringPod& each) { return each.pod->node_name() == *node; });
  }
  if (Halts(fault.type())) index_.SetDown(*node, /*down=*/true);
}

void ClusterState::OnHeal(const v1::Fault& fault, absl::Time now) {
  const bool was_delay = delays_.erase(fault.target()) > 0;
  if (was_delay) caught_up_by_[fault.target()] = now + DelayOf(fault) + kTimeToReport;
  const bool was_silence = silences_.erase(fault.target()) > 0;
  if (!was_silence) return;
  if (fault.target() == kApiServerName) {
    for (const auto& [key, node] : index_.objects().Of(kinds::kNode)) {
      if (SilenceOfNode(key.name) == nullptr) AwaitReport(key.name, fault, now);
    }
  }
  const std::optional<std::string> node = NodeOfTarget(fault.target());
  if (!node) return;
  AwaitReport(*node, fault, now);
  if (IsStop(&fault)) MarkRunningPodsStale(*node);
  index_.SetDown(*node, /*down=*/false);
}

void ClusterState::MarkRunningPodsStale(const std::string& node) {
  for (const auto& [key, pod] : index_.objects().Of(kinds::kPod)) {
    if (pod->node_name() != node || PhaseOf(*pod) != kRunning) continue;
    stale_[std::string(pod->uid())] = inspect::TotalRestartsOf(*pod);
    unseen_restarts_.erase(inspect::RefTo(*pod));
    index_.SetPresumedUnready(*pod, /*unready=*/true);
  }
}

void ClusterState::EndLingering(absl::string_view node, absl::Time time) {
  for (LingeringPod& each : lingering_) {
    if (each.pod->node_name() == node) each.until = std::min(each.until, time);
  }
}

std::vector<ObjectPtr> ClusterState::LingeringPods() const {
  std::vector<ObjectPtr> pods;
  pods.reserve(lingering_.size());
  for (const LingeringPod& each : lingering_) pods.push_back(each.pod);
  return pods;
}

const v1::Fault* ClusterState::SilenceOfTarget(absl::string_view target) const {
  const auto found = silences_.find(target);
  return found != silences_.end() ? &found->second : nullptr;
}

const v1::Fault* ClusterState::SilenceOfNode(absl::string_view node) const {
  return silences_.empty() ? nullptr : SilenceOfTarget(NodeTarget(node));
}

const v1::Fault* ClusterState::DelayFaultOf(absl::string_view target) const {
  auto found = delays_.find(target);
  if (found == delays_.end()) found = delays_.find(kApiServerName);
  return found != delays_.end() ? &found->second : nullptr;
}

absl::Duration ClusterState::DelayOfTarget(absl::string_view target) const {
  const v1::Fault* delay = DelayFaultOf(target);
  return delay != nullptr ? DelayOf(*delay) : absl::ZeroDuration();
}

const v1::Fault* ClusterState::FaultHidingExitsOn(absl::string_view node) const {
  const v1::Fault* silence = SilenceOfNode(node);
  if (silence != nullptr) return Halts(silence->type()) ? nullptr : silence;
  return delays_.empty() || node.empty() ? nullptr : DelayFaultOf(NodeTarget(node));
}

bool ClusterState::IsCatchingUp(absl::string_view node, absl::Time now) const {
  if (caught_up_by_.empty() || node.empty()) return false;
  const auto is_behind = [&](absl::string_view target) {
    const auto found = caught_up_by_.find(target);
    return found != caught_up_by_.end() && now < found->second;
  };
  return is_behind(NodeTarget(node)) || is_behind(kApiServerName);
}

bool ClusterState::HasYetToReport(absl::string_view node, absl::Time now) const {
  if (unheard_.contains(node)) return true;
  const auto heard = reported_by_.find(node);
  return heard != reported_by_.end() && now < heard->second;
}

bool ClusterState::IsStale(const Object& pod) const {
  if (stale_.contains(pod.uid())) return true;
  return IsStop(SilenceOfNode(pod.node_name())) && PhaseOf(pod) == kRunning;
}

ObjectPtr ClusterState::FindEvenIfExpired(const inspect::ObjectRef& ref) const {
  const auto expired = expired_jobs_.find(ref);
  return expired != expired_jobs_.end() ? expired->second : index_.Find(ref);
}

int ClusterState::CountLateRestarts() const {
  return static_cast<int>(absl::c_count_if(
      unseen_restarts_, [](const auto& entry) { return entry.second.reported_late; }));
}

void ClusterState::ForgetUnseenRestarts() {
  const auto forgotten = std::exchange(unseen_restarts_, {});
  for (const auto& [pod, restart] : forgotten) {
    index_.SetPresumedUnready(*index_.Find(pod), /*unready=*/false);
  }
}

void ClusterState::Advance(absl::Time now) {
  std::erase_if(lingering_, [now](const LingeringPod& each) { return each.until <= now; });
  const bool all_reported = unheard_.empty() && now >= all_reported_by_;
  if (all_reported || CountLateRestarts() == 0) ForgetUnseenRestarts();
}

}  // namespace pinnace::drill
