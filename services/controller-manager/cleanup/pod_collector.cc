#include "services/controller-manager/cleanup/pod_collector.h"

#include <functional>
#include <optional>
#include <utility>

#include "libs/views/pod_status.h"

namespace pinnace::controller_manager {
namespace {

constexpr size_t kMaxEndedPods = 12'500;

// Returns how long a missing node has to register again before its pods are collected.
absl::Duration QuarantineLength(absl::Duration node_grace) { return node_grace * 4 / 5; }

}  // namespace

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
    if (out_of_service_nodes_.emplace(name).second) EnqueuePodsOn(name);
    return;
  }
  out_of_service_nodes_.erase(name);
  if (!after) EnqueuePodsOn(name);
}

void PodCollector::OnPodChanged(const ObjectPtr& before, const ObjectPtr& after) {
  TrackEnded(before, after);
  if (!after) {
    if (context_.index.pods_by_node().Count(before->node_name()) == 0) {
      missing_nodes_.erase(before->node_name());
    }
    return;
  }
  const absl::string_view node = after->node_name();
  if (node.empty()) {
    if (after->terminating()) queue_.Add(after->key());
  } else if (out_of_service_nodes_.contains(node) || !NodeExists(node)) {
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
  return context_.cache.FindNode(node) != nullptr;
}

Step PodCollector::Reconcile(const ObjectKey& key) {
  const ObjectPtr& pod = context_.cache.Find(kinds::kPod, key);
  if (!pod) return {};
  const std::string node(pod->node_name());
  PodCircumstances circumstances{.node_out_of_service = out_of_service_nodes_.contains(node),
                                 .surplus = surplus_.contains(key)};
  if (!node.empty() && !NodeExists(node)) circumstances.node_gone = CheckQuarantine(node);
  std::optional<Write> write = PlanCollection(*pod, circumstances, context_.Now());
  if (!write) return {};
  return {.writes = {*std::move(write)}};
}

bool PodCollector::CheckQuarantine(const std::string& node) {
  const auto [entry, added] = missing_nodes_.try_emplace(node);
  if (added) {
    const absl::Duration length = QuarantineLength(context_.informer.cluster().node_grace);
    entry->second.timer = context_.env.executor.RunAfter(length, [this, node] {
      missing_nodes_.at(node).over = true;
      EnqueuePodsOn(node);
    });
  }
  return entry->second.over;
}

}  // namespace pinnace::controller_manager
