#include "services/controller-manager/nodes/node_controller.h"

#include <functional>
#include <optional>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/object/conditions.h"
#include "libs/object/errors.h"
#include "libs/object/times.h"
#include "libs/object/well_known.h"
#include "libs/views/node.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/lease.pb.h"
#include "services/controller-manager/shared/edits.h"

namespace pinnace::controller_manager {
namespace {

// Returns whether a change of a node's Ready condition came from its agent. Only an agent reports a
// status other than Unknown.
bool IsHeartbeat(const std::optional<v1::NodeCondition>& before,
                 const std::optional<v1::NodeCondition>& after) {
  if (!after || after->status() == kUnknown) return false;
  return !before || before->status() != after->status() ||
         before->last_heartbeat_time().seconds() != after->last_heartbeat_time().seconds();
}

ColdStart::Heartbeat HeartbeatIn(const Object& lease) {
  const auto spec = Object::Parsed<v1::LeaseSpec>(lease.spec_bytes());
  return {.agent_started = FromTimestamp(spec.acquire_time()),
          .renewed = FromTimestamp(spec.renew_time())};
}

}  // namespace

NodeController::NodeController(ControllerContext context, absl::Duration startup_grace)
    : context_(context),
      events_(context.env, context.writer, "node-controller"),
      node_queue_("nodes", context.env, context.writer,
                  std::bind_front(&NodeController::ReconcileNode, this)),
      pod_queue_("pod-readiness", context.env, context.writer,
                 std::bind_front(&NodeController::ReconcilePod, this)),
      monitor_(context.env.executor,
               [this](const std::string& node) { node_queue_.Add({"", node}); }),
      cold_start_(context.env.executor, std::bind_front(&NodeController::OnNoLongerAwaited, this)),
      startup_grace_(startup_grace) {
  Informer& informer = context.informer;
  informer.OnChange(kinds::kNode, std::bind_front(&NodeController::OnNodeChanged, this));
  informer.OnChange(kinds::kPod, std::bind_front(&NodeController::OnPodChanged, this));
  informer.OnChange(kinds::kLease, std::bind_front(&NodeController::OnLeaseChanged, this));
  informer.OnConnectionChange([this] { OnConnectionChanged(); });
}

void NodeController::OnConnectionChanged() {
  if (context_.informer.connected()) {
    OnConnected();
  } else {
    monitor_.Pause();
  }
}

void NodeController::OnConnected() {
  const absl::Duration grace = context_.informer.cluster().node_grace;
  monitor_.Resume(grace);
  const std::string former_id = std::exchange(cluster_id_, context_.informer.cluster().id);
  if (former_id == cluster_id_) return;

  // A cluster that has never had a controller-manager is new, and so has not been down.
  const bool restored = !former_id.empty();
  const ObjectTable& leases = context_.cache.Table(kinds::kLease);
  if (!restored && leases.Find(kSystemNamespace, kControllerManagerName) == nullptr) return;

  // The times in a restored Lease are from when the snapshot was taken. So after a restore, every
  // node counts as last heard now.
  absl::btree_map<std::string, absl::Time> last_heard;
  for (const ObjectPtr& lease : leases.InNamespace(kNodeLeaseNamespace)) {
    last_heard.emplace(lease->name(), restored ? context_.Now() : HeartbeatIn(*lease).renewed);
  }
  cold_start_.Begin(last_heard, grace, startup_grace_);
}

void NodeController::OnNoLongerAwaited(const std::string& node) {
  const bool was_reported = reported_as_awaited_.erase(node) > 0;
  if (was_reported) node_queue_.Add({"", node});
}

void NodeController::OnNodeChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (!after) {
    monitor_.Remove(before->name());
    return;
  }
  const auto old_condition = before ? ReadyConditionOf(*before) : std::nullopt;
  const auto condition = ReadyConditionOf(*after);
  const bool ready = condition && condition->status() == kTrue;
  monitor_.SetReady(after->name(), ready);
  if (IsHeartbeat(old_condition, condition)) monitor_.OnHeartbeat(after->name());
  node_queue_.Add(after->key());

  // When the condition has just turned False or Unknown, the node's pods are marked not ready.
  if (ready || !condition) return;
  if (old_condition && old_condition->status() == condition->status()) return;
  if (old_condition && old_condition->status() == kTrue) {
    events_.Normal(*after, "NodeNotReady",
                   absl::StrCat("Node ", after->name(), " status is now: NodeNotReady"));
  }
  for (const ObjectPtr& pod : context_.index.pods_by_node().Get(after->name())) {
    pod_queue_.Add(pod->key());
  }
}

// A live agent's report of its pods is not overridden, even while its node is not ready.
void NodeController::OnPodChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (!after || after->node_name().empty() || !IsPodReady(*after)) return;
  if (!before || monitor_.IsSilent(after->node_name())) pod_queue_.Add(after->key());
}

// While the api-server has no room to store writes, no node can be heard. So every node's grace
// starts again when a write is refused for that reason, and once more when the first heartbeat
// shows that there is room.
void NodeController::OnSilenceReported(const std::string& node, const absl::Status& status) {
  constexpr int kInsufficientStorage = 507;
  if (DetailsOf(status).http_code != kInsufficientStorage || !monitor_.IsSilent(node)) return;
  storage_was_full_ = true;
  monitor_.Resume(context_.informer.cluster().node_grace);
}

void NodeController::OnLeaseChanged(const ObjectPtr& before, const ObjectPtr& after) {
  if (!after || after->ns() != kNodeLeaseNamespace) return;
  if (!before || before->spec_bytes() != after->spec_bytes()) OnLeaseRenewed(*after);
}

void NodeController::OnLeaseRenewed(const Object& lease) {
  if (storage_was_full_ && context_.informer.connected()) {
    monitor_.Resume(context_.informer.cluster().node_grace);
  }
  storage_was_full_ = false;
  monitor_.OnHeartbeat(lease.name());
  if (cold_start_.over()) return;
  const ObjectPtr& node = context_.cache.FindNode(lease.name());
  cold_start_.OnHeartbeat(lease.name(), HeartbeatIn(lease), node && IsNodeReady(*node));
}

EvictionPolicy NodeController::PolicyFor(const Object& node) {
  if (monitor_.IsSilent(node.name())) cold_start_.OnSilent(node.name());
  const EvictionPolicy policy = monitor_.policy();
  if (policy != EvictionPolicy::kEvict || !cold_start_.Awaits(node.name()) || IsNodeReady(node)) {
    return policy;
  }
  if (reported_as_awaited_.emplace(node.name()).second) {
    events_.Warning(node, "NodeAwaited",
                    absl::StrCat("Node ", node.name(),
                                 " has not come up since the whole cluster was down, so its pods "
                                 "are not evicted yet. If it is lost, delete the node"));
  }
  return EvictionPolicy::kWait;
}

Step NodeController::ReconcileNode(const ObjectKey& key) {
  const ObjectPtr& object = context_.cache.Find(kinds::kNode, key);
  if (!object) return {};
  auto node = object->As<v1::Node>();
  if (monitor_.IsSilent(key.name)) {
    if (const auto status = PlanSilence(node, context_.Now())) {
      return {.writes = {Write::ToSetStatus(*object, *status)},
              .on_results = [this, key](absl::Span<const WriteResult> results) {
                OnSilenceReported(key.name, results[0].status);
              }};
    }
  }
  const auto taints = PlanTaints(node, PolicyFor(*object), context_.Now());
  if (!taints) return {};
  node.mutable_spec()->mutable_taints()->Assign(taints->begin(), taints->end());
  return {.writes = {Write::ToUpdate(node)}};
}

Step NodeController::ReconcilePod(const ObjectKey& key) {
  const ObjectPtr& pod = context_.cache.Find(kinds::kPod, key);
  if (!pod || !IsPodReady(*pod)) return {};
  const ObjectPtr& node = context_.cache.FindNode(pod->node_name());
  const auto node_ready = node ? ReadyConditionOf(*node) : std::nullopt;
  if (!node_ready || node_ready->status() == kTrue) return {};
  return {.writes = {ToSetPodCondition(*pod, {kReadyCondition, kFalse}, context_.Now())},
          .on_results = [this, pod](absl::Span<const WriteResult> results) {
            if (results[0].status.ok()) events_.Warning(*pod, "NodeNotReady", "Node is not ready");
          }};
}

}  // namespace pinnace::controller_manager
