#include "services/controller-manager/nodes/taint_evictor.h"

#include <algorithm>
#include <functional>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/views/pod_spec.h"
#include "libs/views/pod_status.h"
#include "libs/views/taints.h"
#include "pinnace/v1/node.pb.h"
#include "services/controller-manager/shared/edits.h"
#include "services/controller-manager/shared/pod_view.h"

namespace pinnace::controller_manager {
namespace {

constexpr char kEventReason[] = "TaintManagerEviction";
// A longer toleration is as good as endless, and would overflow a timer.
constexpr absl::Duration kCentury = absl::Hours(100 * 365 * 24);

std::vector<v1::Taint> NoExecuteTaints(const Object& node) {
  const auto spec = Object::Parsed<v1::NodeSpec>(node.spec_bytes());
  std::vector<v1::Taint> taints;
  for (const v1::Taint& taint : spec.taints()) {
    if (taint.effect() == kNoExecute) taints.push_back(taint);
  }
  return taints;
}

}  // namespace

absl::Duration ToleratedFor(const Object& pod, absl::Span<const v1::Taint> taints) {
  const Tolerations tolerations = TolerationsOf(pod);
  absl::Duration shortest = absl::InfiniteDuration();
  for (const v1::Taint& taint : taints) {
    const v1::Toleration* toleration = FindToleration(tolerations, taint);
    if (toleration == nullptr) return absl::ZeroDuration();
    if (toleration->has_toleration_seconds()) {
      shortest = std::min(shortest, absl::Seconds(toleration->toleration_seconds()));
    }
  }
  if (shortest > kCentury) return absl::InfiniteDuration();
  return std::max(shortest, absl::ZeroDuration());
}

TaintEvictor::TaintEvictor(ControllerContext context)
    : context_(context),
      events_(context.env, context.writer, "taint-eviction-controller"),
      queue_("taint-evictions", context.env, context.writer,
             std::bind_front(&TaintEvictor::Reconcile, this)),
      count_eviction_(context.env.metrics.NewCounter(
          {"evictions_total", "Pods deleted to get them off a node.", {{"cause", "taint"}}})) {
  context.informer.OnChange(kinds::kNode, std::bind_front(&TaintEvictor::OnNodeChanged, this));
  context.informer.OnChange(kinds::kPod, std::bind_front(&TaintEvictor::OnPodChanged, this));
  context.informer.OnConnectionChange([this] { RestartCountdowns(); });
}

void TaintEvictor::OnNodeChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (before && after && before->spec_bytes() == after->spec_bytes()) return;
  const absl::string_view name = (after ? after : before)->name();
  std::vector<v1::Taint> taints;
  if (after) taints = NoExecuteTaints(*after);
  if (taints.empty() && !taints_by_node_.contains(name)) return;
  if (taints.empty()) {
    taints_by_node_.erase(name);
  } else {
    taints_by_node_[name] = std::move(taints);
  }
  for (const ObjectPtr& pod : context_.index.pods_by_node().Get(name)) queue_.Add(pod->key());
}

void TaintEvictor::OnPodChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (after && !after->terminating()) {
    if (taints_by_node_.contains(after->node_name())) queue_.Add(after->key());
  } else if (before && !countdowns_.empty()) {
    countdowns_.erase(before->key());
  }
}

void TaintEvictor::RestartCountdowns() {
  for (const auto& [key, countdown] : countdowns_) queue_.Add(key);
  countdowns_.clear();
}

Step TaintEvictor::Reconcile(const ObjectKey& key) {
  const ObjectPtr& pod = context_.cache.Find(kinds::kPod, key);
  if (!pod || pod->terminating()) return {};
  const auto taints = taints_by_node_.find(pod->node_name());
  const absl::Duration tolerated = taints == taints_by_node_.end()
                                       ? absl::InfiniteDuration()
                                       : ToleratedFor(*pod, taints->second);
  if (tolerated == absl::InfiniteDuration()) return CancelEviction(*pod);
  const bool time_is_up = CountDown(key, tolerated);
  if (!time_is_up) return {};
  return Evict(pod);
}

bool TaintEvictor::CountDown(const ObjectKey& key, absl::Duration length) {
  const absl::Time now = context_.Now();
  Countdown& countdown = countdowns_.try_emplace(key, Countdown{.started = now}).first->second;
  if (countdown.length == length) return countdown.over;
  countdown.length = length;

  const absl::Duration wait = countdown.started + length - now;
  countdown.over = wait <= absl::ZeroDuration();
  countdown.timer.Cancel();
  if (countdown.over) return true;
  countdown.timer = context_.env.executor.RunAfter(wait, [this, key] {
    countdowns_.at(key).over = true;
    queue_.Add(key);
  });
  return false;
}

Step TaintEvictor::Evict(const ObjectPtr& pod) {
  if (DisruptionReasonOf(*pod) != kDeletionByTaintManager) {
    const ConditionState disruption = {kDisruptionTarget, kTrue, kDeletionByTaintManager,
                                       "Taint manager: deleting due to NoExecute taint"};
    return {.writes = {ToSetPodCondition(*pod, disruption, context_.Now())}};
  }
  return {.writes = {Write::ToDelete(*pod)},
          .on_results = [this, pod](absl::Span<const WriteResult> results) {
            if (!results[0].status.ok()) return;
            count_eviction_();
            events_.Normal(*pod, kEventReason,
                           absl::StrCat("Marking for deletion Pod ", pod->key().ToString()));
          }};
}

Step TaintEvictor::CancelEviction(const Object& pod) {
  const bool was_counting_down = countdowns_.erase(pod.key()) > 0;
  if (was_counting_down) {
    events_.Normal(pod, kEventReason,
                   absl::StrCat("Cancelling deletion of Pod ", pod.key().ToString()));
  }
  if (DisruptionReasonOf(pod) != kDeletionByTaintManager) return {};
  return {.writes = {ToSetPodCondition(pod, {kDisruptionTarget, kFalse}, context_.Now())}};
}

}  // namespace pinnace::controller_manager
