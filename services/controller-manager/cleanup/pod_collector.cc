#include "services/controller-manager/cleanup/pod_collector.h"

#include <functional>
#include <utility>

#include <absl/algorithm/container.h>

#include "libs/api/node_readiness.h"
#include "libs/api/pod_phase.h"
#include "libs/api/wire.h"
#include "services/controller-manager/nodes/node_plan.h"
#include "services/controller-manager/shared/edits.h"
#include "services/controller-manager/shared/pod_view.h"

namespace pinnace {
namespace {

constexpr size_t kMaxEndedPods = 12'500;

bool IsOutOfService(const Object& node) {
  const auto spec = Object::Parsed<v1::NodeSpec>(node.spec_bytes());
  const auto says_so = [](const v1::Taint& taint) {
    return taint.key() == "node.kubernetes.io/out-of-service";
  };
  return absl::c_any_of(spec.taints(), says_so) && !IsNodeReady(node);
}

bool OnlyFinalizersRemain(const Object& pod) {
  return pod.terminating() &&
         wire::Find(pod.metadata_bytes(), {v1::ObjectMeta::kDeletionGracePeriodSecondsFieldNumber})
                 .varint == 0;
}

// The next write on a pod's way out. Whoever holds a finalizer on it gets to see that it ended.
Step Collect(const Object& pod, const std::optional<ConditionState>& why, absl::Time now) {
  if (!HasEnded(pod)) {
    auto status = Object::Parsed<v1::PodStatus>(pod.status_bytes());
    status.set_phase(kFailed);
    status.set_observed_generation(pod.generation());
    if (why) SetPodCondition(pod, status, *why, now);
    return {.writes = {Write::ToSetStatus(pod, status)}};
  }
  if (OnlyFinalizersRemain(pod)) return {};
  return {.writes = {Write::ToDelete(pod, {.grace_seconds = 0})}};
}

}  // namespace

std::optional<ObjectKey> EndedPods::Add(const Object& pod) {
  pods_.insert(EntryOf(pod));
  if (pods_.size() <= limit_) return std::nullopt;
  return std::get<ObjectKey>(pods_.extract(pods_.begin()).value());
}

void EndedPods::Remove(const Object& pod) { pods_.erase(EntryOf(pod)); }

EndedPods::Entry EndedPods::EntryOf(const Object& pod) {
  const absl::string_view reason =
      wire::Bytes(pod.status_bytes(), {v1::PodStatus::kReasonFieldNumber});
  return {reason != "Evicted", pod.created(), pod.key()};
}

PodCollector::PodCollector(ControllerContext context)
    : context_(context),
      queue_("pod-collection", context.env, context.writer,
             std::bind_front(&PodCollector::Reconcile, this)),
      ended_(kMaxEndedPods) {
  context.informer.OnChange(kinds::kNode, std::bind_front(&PodCollector::OnNodeChanged, this));
  context.informer.OnChange(kinds::kPod, std::bind_front(&PodCollector::OnPodChanged, this));
  // A node cannot register while the api-server is away, so its quarantine starts again.
  context.informer.OnConnectionChange([this] {
    for (const auto& [node, quarantine] : missing_nodes_) EnqueuePodsOn(node);
    missing_nodes_.clear();
  });
}

void PodCollector::OnNodeChanged(const ObjectPtr& before, const ObjectPtr& after) {
  const absl::string_view name = (after ? after : before)->name();
  missing_nodes_.erase(name);
  if (after && IsOutOfService(*after)) {
    if (out_of_service_.emplace(name).second) EnqueuePodsOn(name);
    return;
  }
  out_of_service_.erase(name);
  if (!after) EnqueuePodsOn(name);
}

void PodCollector::OnPodChanged(const ObjectPtr& before, const ObjectPtr& after) {
  TrackEnded(before, after);
  if (!after) {
    if (context_.index.pods_by_node().Count(before->node_name()) == 0) {
      missing_nodes_.erase(before->node_name());
    }
  } else if (IsStranded(*after) ||
             (!after->node_name().empty() && !NodeExists(after->node_name()))) {
    queue_.Add(after->key());
  }
}

void PodCollector::TrackEnded(const ObjectPtr& before, const ObjectPtr& after) {
  if (before && HasEnded(*before)) {
    ended_.Remove(*before);
    surplus_.erase(before->key());
  }
  if (!after || after->terminating() || !HasEnded(*after)) return;
  if (const std::optional<ObjectKey> pushed_out = ended_.Add(*after)) {
    surplus_.insert(*pushed_out);
    queue_.Add(*pushed_out);
  }
}

void PodCollector::EnqueuePodsOn(absl::string_view node) {
  for (const ObjectPtr& pod : context_.index.pods_by_node().Get(node)) queue_.Add(pod->key());
}

bool PodCollector::NodeExists(absl::string_view node) const {
  return context_.informer.cache(kinds::kNode).Find("", node) != nullptr;
}

bool PodCollector::IsStranded(const Object& pod) const {
  return pod.terminating() &&
         (pod.node_name().empty() || out_of_service_.contains(pod.node_name()));
}

Step PodCollector::Reconcile(const ObjectKey& key) {
  const ObjectPtr& pod = context_.Find(kinds::kPod, key);
  if (!pod) return {};
  if (IsStranded(*pod) || surplus_.contains(key))
    return Collect(*pod, std::nullopt, context_.Now());
  const std::string node(pod->node_name());
  if (node.empty() || NodeExists(node) || !ServeQuarantine(node)) return {};
  return Collect(
      *pod,
      ConditionState{kDisruptionTarget, kTrue, "DeletionByPodGC", "PodGC: node no longer exists"},
      context_.Now());
}

bool PodCollector::ServeQuarantine(const std::string& node) {
  const auto [entry, added] = missing_nodes_.try_emplace(node);
  if (added) {
    const absl::Duration length = context_.informer.cluster().node_grace * 4 / 5;
    entry->second.timer = context_.env.executor.RunAfter(length, [this, node] {
      missing_nodes_.at(node).over = true;
      EnqueuePodsOn(node);
    });
  }
  return entry->second.over;
}

}  // namespace pinnace
