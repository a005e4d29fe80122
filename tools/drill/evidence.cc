#include "tools/drill/evidence.h"

#include <algorithm>
#include <utility>

#include <absl/algorithm/container.h>

#include "libs/object/times.h"
#include "libs/object/well_known.h"
#include "libs/views/jobs.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/lease.pb.h"
#include "tools/drill/narration.h"

namespace pinnace::drill {
namespace {

bool IsStop(const v1::Fault* fault) { return fault != nullptr && fault->type() == v1::Fault::STOP; }

}  // namespace

bool Evidence::Apply(const ObjectPtr& before, const ObjectPtr& after, absl::Time now) {
  const Kind& kind = (after != nullptr ? after : before)->kind();
  if (&kind == &kinds::kLease && after != nullptr) OnLeaseRenewed(*after, now);
  if (!census_.Apply(before, after)) return false;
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

void Evidence::OnPodRemoved(const ObjectPtr& pod, absl::Time now) {
  const bool was_stale = stale_.erase(std::string(pod->uid())) > 0;
  lapsed_.erase(inspect::RefTo(*pod));
  census_.Discount(*pod, false);
  const v1::Fault* silence = SilenceOf(pod->node_name());
  if (was_stale || IsStop(silence)) return;
  if (silence != nullptr) {
    abandoned_.push_back({pod, absl::InfiniteFuture()});
  } else if (const v1::Fault* delay = DelayFaultOf(NodeTarget(pod->node_name()))) {
    abandoned_.push_back({pod, now + DelayOf(*delay)});
  }
}

void Evidence::OnPodUpdated(const Object& before, const Object& after, absl::Time now) {
  if (const auto stale = stale_.find(after.uid()); stale != stale_.end()) {
    // The controller-manager may mark a pod not ready, but only its agent marks it ready.
    const bool became_ready = !IsPodReady(before) && IsPodReady(after);
    if (became_ready || HasEnded(after) || RestartsOf(after) > stale->second) {
      stale_.erase(stale);
      census_.Discount(after, false);
    }
  } else if (IsPodReady(before) && IsPodReady(after) && RestartsOf(after) > RestartsOf(before)) {
    lapsed_[inspect::RefTo(after)] = IsAwaited(after.node_name(), now);
    census_.Discount(after, true);
  }
}

void Evidence::OnJobChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (after != nullptr) {
    expired_jobs_.erase(inspect::RefTo(*after));
    return;
  }
  const auto job = before->As<v1::Job>();
  if (job.spec().has_ttl_seconds_after_finished() && FinishOf(job.status())) {
    expired_jobs_[inspect::RefTo(*before)] = before;
  }
}

void Evidence::OnLeaseRenewed(const Object& lease, absl::Time now) {
  const auto unheard = unheard_.find(lease.name());
  if (unheard == unheard_.end() || lease.ns() != kNodeLeaseNamespace) return;
  const auto spec = Object::Parsed<v1::LeaseSpec>(lease.spec_bytes());
  // A Lease's times are cut to the microsecond.
  if (FromTimestamp(spec.renew_time()) + absl::Microseconds(1) <= unheard->second) return;
  ExpectReportBy(unheard->first, now + kTimeToReport);
  EndAbandonment(lease.name(), now);
  unheard_.erase(unheard);
}

void Evidence::ExpectReportBy(const std::string& node, absl::Time time) {
  reported_by_[node] = time;
  all_reported_by_ = std::max(all_reported_by_, time);
}

// An agent renews its Lease at once when it connects anew. A pause need not break its connection,
// and then what it had sent lands at once, while its next renewal may be far off.
void Evidence::AwaitReport(const std::string& node, const v1::Fault& healed, absl::Time now) {
  if (healed.type() != v1::Fault::PAUSE) {
    unheard_[node] = now;
    return;
  }
  ExpectReportBy(node, now + 2 * kTimeToReport);
  EndAbandonment(node, now + kTimeToReport);
}

void Evidence::OnFault(const v1::Fault& fault) {
  if (fault.type() == v1::Fault::DELAY) delays_[fault.target()] = fault;
  if (!CutsOff(fault.type())) return;
  silences_[fault.target()] = fault;
  const std::optional<std::string> node = NodeOfTarget(fault.target());
  if (!node) return;
  unheard_.erase(*node);
  if (IsStop(&fault)) {
    std::erase_if(abandoned_,
                  [&](const AbandonedPod& each) { return each.pod->node_name() == *node; });
  }
  if (Halts(fault.type())) census_.SetDown(*node, true);
}

void Evidence::OnHeal(const v1::Fault& fault, absl::Time now) {
  if (delays_.erase(fault.target()) > 0) {
    caught_up_by_[fault.target()] = now + DelayOf(fault) + kTimeToReport;
  }
  if (silences_.erase(fault.target()) == 0) return;
  if (fault.target() == kApiServerName) {
    for (const auto& [key, node] : census_.objects().Of(kinds::kNode)) {
      if (SilenceOf(key.name) == nullptr) AwaitReport(key.name, fault, now);
    }
  }
  const std::optional<std::string> node = NodeOfTarget(fault.target());
  if (!node) return;
  AwaitReport(*node, fault, now);
  if (IsStop(&fault)) {
    for (const auto& [key, pod] : census_.objects().Of(kinds::kPod)) {
      if (pod->node_name() != *node || PhaseOf(*pod) != kRunning) continue;
      stale_[std::string(pod->uid())] = RestartsOf(*pod);
      lapsed_.erase(inspect::RefTo(*pod));
      census_.Discount(*pod, true);
    }
  }
  census_.SetDown(*node, false);
}

void Evidence::EndAbandonment(absl::string_view node, absl::Time time) {
  for (AbandonedPod& each : abandoned_) {
    if (each.pod->node_name() == node) each.until = std::min(each.until, time);
  }
}

std::vector<ObjectPtr> Evidence::AbandonedPods() const {
  std::vector<ObjectPtr> pods;
  pods.reserve(abandoned_.size());
  for (const AbandonedPod& each : abandoned_) pods.push_back(each.pod);
  return pods;
}

const v1::Fault* Evidence::SilenceOfTarget(absl::string_view target) const {
  const auto found = silences_.find(target);
  return found != silences_.end() ? &found->second : nullptr;
}

const v1::Fault* Evidence::SilenceOf(absl::string_view node) const {
  return silences_.empty() ? nullptr : SilenceOfTarget(NodeTarget(node));
}

const v1::Fault* Evidence::DelayFaultOf(absl::string_view target) const {
  auto found = delays_.find(target);
  if (found == delays_.end()) found = delays_.find(kApiServerName);
  return found != delays_.end() ? &found->second : nullptr;
}

absl::Duration Evidence::DelayOfTarget(absl::string_view target) const {
  const v1::Fault* delay = DelayFaultOf(target);
  return delay != nullptr ? DelayOf(*delay) : absl::ZeroDuration();
}

const v1::Fault* Evidence::ScreenOf(absl::string_view node) const {
  const v1::Fault* silence = SilenceOf(node);
  if (silence != nullptr) return Halts(silence->type()) ? nullptr : silence;
  return delays_.empty() || node.empty() ? nullptr : DelayFaultOf(NodeTarget(node));
}

bool Evidence::IsCatchingUp(absl::string_view node, absl::Time now) const {
  if (caught_up_by_.empty() || node.empty()) return false;
  const auto is_behind = [&](absl::string_view target) {
    const auto found = caught_up_by_.find(target);
    return found != caught_up_by_.end() && now < found->second;
  };
  return is_behind(NodeTarget(node)) || is_behind(kApiServerName);
}

bool Evidence::IsAwaited(absl::string_view node, absl::Time now) const {
  if (unheard_.contains(node)) return true;
  const auto heard = reported_by_.find(node);
  return heard != reported_by_.end() && now < heard->second;
}

bool Evidence::IsStale(const Object& pod) const {
  if (stale_.contains(pod.uid())) return true;
  return IsStop(SilenceOf(pod.node_name())) && PhaseOf(pod) == kRunning;
}

ObjectPtr Evidence::FindEvenIfExpired(const inspect::Ref& ref) const {
  const auto expired = expired_jobs_.find(ref);
  return expired != expired_jobs_.end() ? expired->second : census_.Find(ref);
}

int Evidence::CountLateLapses() const {
  return static_cast<int>(
      absl::c_count_if(lapsed_, [](const auto& lapse) { return lapse.second; }));
}

void Evidence::EndLapses() {
  for (const auto& [pod, late] : std::exchange(lapsed_, {})) {
    census_.Discount(*census_.Find(pod), false);
  }
}

void Evidence::Advance(absl::Time now) {
  std::erase_if(abandoned_, [now](const AbandonedPod& each) { return each.until <= now; });
  const bool all_reported = unheard_.empty() && now >= all_reported_by_;
  if (all_reported || CountLateLapses() == 0) EndLapses();
}

}  // namespace pinnace::drill
