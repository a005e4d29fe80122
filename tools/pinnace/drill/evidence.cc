#include "tools/pinnace/drill/evidence.h"

#include <utility>

#include "libs/api/jobs.h"
#include "libs/api/pod_phase.h"
#include "libs/api/times.h"
#include "libs/api/well_known.h"
#include "pinnace/v1/lease.pb.h"
#include "tools/pinnace/drill/narration.h"

namespace pinnace::drill {
namespace {

bool Halts(const v1::Fault& fault) {
  return fault.type() == v1::Fault::STOP || fault.type() == v1::Fault::PAUSE;
}

bool Silences(const v1::Fault& fault) {
  return Halts(fault) || fault.type() == v1::Fault::PARTITION;
}

bool IsStop(const v1::Fault* fault) { return fault != nullptr && fault->type() == v1::Fault::STOP; }

}  // namespace

bool Evidence::Apply(const ObjectPtr& before, const ObjectPtr& after, absl::Time now) {
  const Kind& kind = (after != nullptr ? after : before)->kind();
  if (&kind == &kinds::kLease && after != nullptr) OnLeaseRenewed(*after, now);
  if (!census_.Apply(before, after)) return false;
  if (&kind == &kinds::kPod && before != nullptr) {
    if (after != nullptr && after->uid() == before->uid()) {
      OnPodUpdated(*before, *after);
    } else {
      OnPodRemoved(before);
    }
  }
  if (&kind == &kinds::kJob) OnJobChanged(before, after);
  return true;
}

void Evidence::OnPodRemoved(const ObjectPtr& pod) {
  const bool was_stale = stale_.erase(std::string(pod->uid())) > 0;
  lapsed_.erase(RefTo(*pod));
  census_.Discount(*pod, false);
  const v1::Fault* silence = SilenceOf(pod->node_name());
  if (silence != nullptr && !IsStop(silence) && !was_stale) abandoned_pods_.push_back(pod);
}

void Evidence::OnPodUpdated(const Object& before, const Object& after) {
  if (const auto stale = stale_.find(after.uid()); stale != stale_.end()) {
    // The controller-manager may mark a pod not ready, but only its agent marks it ready.
    const bool became_ready = !IsPodReady(before) && IsPodReady(after);
    if (became_ready || HasEnded(after) || RestartsOf(after) > stale->second) {
      stale_.erase(stale);
      census_.Discount(after, false);
    }
  } else if (IsPodReady(before) && IsPodReady(after) && RestartsOf(after) > RestartsOf(before)) {
    lapsed_.insert(RefTo(after));
    census_.Discount(after, true);
  }
}

void Evidence::OnJobChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (after != nullptr) {
    expired_jobs_.erase(RefTo(*after));
    return;
  }
  const auto job = before->As<v1::Job>();
  if (job.spec().has_ttl_seconds_after_finished() && FinishOf(job.status())) {
    expired_jobs_[RefTo(*before)] = before;
  }
}

void Evidence::OnLeaseRenewed(const Object& lease, absl::Time now) {
  const auto unheard = unheard_.find(lease.name());
  if (unheard == unheard_.end() || lease.ns() != kNodeLeaseNamespace) return;
  const auto spec = Object::Parsed<v1::LeaseSpec>(lease.spec_bytes());
  // A Lease's times are cut to the microsecond.
  if (FromTimestamp(spec.renew_time()) + absl::Microseconds(1) <= unheard->second) return;
  all_reported_by_ = now + kTimeToReport;
  reported_by_[unheard->first] = all_reported_by_;
  unheard_.erase(unheard);
  ForgetAbandonedPods(lease.name());
}

void Evidence::OnFault(const v1::Fault& fault) {
  if (!Silences(fault)) return;
  silences_[fault.target()] = fault;
  const std::optional<std::string> node = NodeOfTarget(fault.target());
  if (!node) return;
  unheard_.erase(*node);
  if (IsStop(&fault)) ForgetAbandonedPods(*node);
  if (Halts(fault)) census_.SetDown(*node, true);
}

void Evidence::OnHeal(const v1::Fault& fault, absl::Time now) {
  if (silences_.erase(fault.target()) == 0) return;
  if (fault.target() == kApiServerName) {
    for (const auto& [key, node] : census_.objects().Of(kinds::kNode)) {
      if (SilenceOf(key.name) == nullptr) unheard_[key.name] = now;
    }
  }
  const std::optional<std::string> node = NodeOfTarget(fault.target());
  if (!node) return;
  unheard_[*node] = now;
  if (IsStop(&fault)) {
    for (const auto& [key, pod] : census_.objects().Of(kinds::kPod)) {
      if (pod->node_name() != *node || PhaseOf(*pod) != kRunning) continue;
      stale_[std::string(pod->uid())] = RestartsOf(*pod);
      lapsed_.erase(RefTo(*pod));
      census_.Discount(*pod, true);
    }
  }
  census_.SetDown(*node, false);
}

void Evidence::ForgetAbandonedPods(absl::string_view node) {
  std::erase_if(abandoned_pods_, [&](const ObjectPtr& pod) { return pod->node_name() == node; });
}

const v1::Fault* Evidence::Outage() const {
  const auto found = silences_.find(kApiServerName);
  return found != silences_.end() ? &found->second : nullptr;
}

const v1::Fault* Evidence::SilenceOf(absl::string_view node) const {
  if (silences_.empty()) return nullptr;
  const auto found = silences_.find(NodeTarget(node));
  return found != silences_.end() ? &found->second : nullptr;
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

ObjectPtr Evidence::FindEvenIfExpired(const Ref& ref) const {
  const auto expired = expired_jobs_.find(ref);
  return expired != expired_jobs_.end() ? expired->second : census_.Find(ref);
}

void Evidence::EndLapses(absl::Time now) {
  if (lapsed_.empty() || !unheard_.empty() || now < all_reported_by_) return;
  for (const Ref& pod : std::exchange(lapsed_, {})) census_.Discount(*census_.Find(pod), false);
}

}  // namespace pinnace::drill
