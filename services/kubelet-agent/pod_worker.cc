#include "services/kubelet-agent/pod_worker.h"

#include <functional>
#include <optional>
#include <utility>

#include "libs/object/times.h"
#include "libs/views/pod_status.h"
#include "libs/views/resize.h"
#include "services/kubelet-agent/pod_status.h"

namespace pinnace::kubelet_agent {
namespace {

bool WasAdmitted(const Object& pod) { return HasStartTime(pod); }

// Returns the step that ends a terminating pod's grace period. Finalizers may still hold the pod.
Step ConfirmDeletion(const Object& object, const v1::Pod& pod) {
  Step step;
  if (pod.metadata().deletion_grace_period_seconds() > 0) {
    step.writes.push_back(Write::ToDelete(object, {.grace_seconds = 0}));
  }
  return step;
}

// Returns how long the pod may still run under its activeDeadlineSeconds, if it has any.
std::optional<absl::Duration> TimeLeft(const v1::Pod& pod, absl::Time now) {
  if (!pod.spec().has_active_deadline_seconds() || !pod.status().has_start_time()) {
    return std::nullopt;
  }
  return FromTimestamp(pod.status().start_time()) +
         absl::Seconds(pod.spec().active_deadline_seconds()) - now;
}

}  // namespace

PodWorker::PodWorker(Environment env, Informer& informer, Writer& writer, EventRecorder& events,
                     Runtime& runtime)
    : env_(env),
      informer_(informer),
      events_(events),
      runtime_(runtime),
      queue_("pods", env, writer, [this](const ObjectKey& key) { return Reconcile(key); }) {
  informer.OnChange(kinds::kNode, std::bind_front(&PodWorker::OnNodeChanged, this));
  informer.OnChange(kinds::kPod, std::bind_front(&PodWorker::OnPodChanged, this));
}

std::optional<BoundPods> PodWorker::ListBoundPods() const {
  if (!informer_.connected()) return std::nullopt;
  BoundPods bound;
  for (const auto& [key, pod] : informer_.cache(kinds::kPod)) {
    (HasEnded(*pod) ? bound.ended : bound.live).emplace(pod->uid());
  }
  return bound;
}

void PodWorker::OnNodeChanged(const ObjectPtr& before, const ObjectPtr& after) {
  const Object& latest = after != nullptr ? *after : *before;
  HostedNode& node = nodes_[latest.name()];
  node.admitter.SetNode(after);
  if (after == nullptr) return;
  const bool affects_pods = runtime_.FollowNode(*after);
  if (affects_pods) EnqueuePodsOf(after->name());
  const auto status = Object::Parsed<v1::NodeStatus>(after->status_bytes());
  for (const v1::NodeAddress& address : status.addresses()) {
    if (address.type() != "InternalIP" || address.address() == node.ip) continue;
    const bool host_ip_changed = !node.ip.empty();
    node.ip = address.address();
    if (host_ip_changed) EnqueuePodsOf(after->name());
  }
}

void PodWorker::EnqueuePodsOf(absl::string_view node) {
  for (const auto& [key, pod] : informer_.cache(kinds::kPod)) {
    if (pod->node_name() == node) queue_.Add(key);
  }
}

// Reservations change here, in the order of the cluster's history, so that a pod which the
// scheduler put in the room left by another never finds that room still taken.
void PodWorker::OnPodChanged(const ObjectPtr& before, const ObjectPtr& after) {
  const Object& latest = after != nullptr ? *after : *before;
  if (latest.terminating()) runtime_.NoteDeletion(std::string(latest.uid()));
  if (after == nullptr) {
    ForgetPod(*before);
    return;
  }
  if (HasEnded(*after)) {
    ForgetPod(*after);
  } else if (before == nullptr && WasAdmitted(*after)) {
    // The pod may have been admitted by another runtime, such as the simulated one.
    const auto pod = after->As<v1::Pod>();
    if (!runtime_.WhyUnsupported(pod)) StartPod(after->key(), pod);
  } else if (before != nullptr && HeldRequestsKey(*before) != HeldRequestsKey(*after) &&
             running_.contains(after->key())) {
    nodes_[after->node_name()].admitter.Reserve(after->As<v1::Pod>());
  }
  queue_.Add(after->key());
}

Step PodWorker::Reconcile(const ObjectKey& key) {
  const ObjectPtr object = informer_.cache(kinds::kPod).Find(key);
  if (object == nullptr) return {};
  const auto pod = object->As<v1::Pod>();
  if (const auto running = running_.find(key); running != running_.end()) {
    return SyncPod(*object, pod, *running->second);
  }
  if (object->terminating()) return ConfirmDeletion(*object, pod);
  if (HasEnded(*object)) return {};

  const PodAdmitter& admitter = nodes_[object->node_name()].admitter;
  if (!admitter.has_node()) return {.again_after = absl::Milliseconds(250)};
  if (const std::optional<Rejection> rejection = admitter.Check(pod.spec())) {
    return RejectPod(*object, pod, *rejection);
  }
  if (std::optional<std::string> why = runtime_.WhyUnsupported(pod)) {
    return RejectPod(*object, pod, {"Unsupported", *std::move(why)});
  }
  return SyncPod(*object, pod, StartPod(key, pod));
}

Step PodWorker::RejectPod(const Object& object, const v1::Pod& pod, const Rejection& rejection) {
  events_.Warning(object, rejection.reason, rejection.message);
  v1::PodStatus status = pod.status();
  status.set_phase(kFailed);
  status.set_reason(rejection.reason);
  status.set_message("Pod was rejected: " + rejection.message);
  *status.mutable_start_time() = ToTimestamp(env_.clock.Now());
  return {.writes = {Write::ToSetStatus(object, status)}};
}

Step PodWorker::SyncPod(const Object& object, const v1::Pod& pod, RunningPod& running) {
  const absl::Time now = env_.clock.Now();
  const std::optional<absl::Duration> time_left = TimeLeft(pod, now);
  const bool overdue = time_left && *time_left <= absl::ZeroDuration();
  if (object.terminating()) {
    running.Stop(absl::Seconds(pod.metadata().deletion_grace_period_seconds()));
  } else if (overdue) {
    running.Stop(absl::Seconds(pod.spec().termination_grace_period_seconds()));
  }

  std::optional<PodState> state = running.Sync(pod);
  if (!state) return {};
  const bool ended = state->ended;
  // A pod with no finalizer is removed by this deletion, so writing its final status would be
  // pointless.
  if (ended && object.terminating() && object.Finalizers().empty()) {
    return ConfirmDeletion(object, pod);
  }
  v1::PodStatus status = PodStatusFor(pod, *std::move(state), nodes_[object.node_name()].ip, now);
  if (overdue && ended) {
    status.set_phase(kFailed);
    status.set_reason("DeadlineExceeded");
    status.set_message("Pod was active on the node longer than the specified deadline");
    events_.Normal(object, status.reason(), status.message());
  }

  Step step;
  if (!overdue) step.again_after = time_left;
  if (Encode(status) != object.status_bytes()) {
    step.writes.push_back(Write::ToSetStatus(object, status));
  }
  return step;
}

RunningPod& PodWorker::StartPod(const ObjectKey& key, const v1::Pod& pod) {
  nodes_[pod.spec().node_name()].admitter.Reserve(pod);
  const auto on_event = [this, key](EventType type, absl::string_view reason,
                                    absl::string_view message) {
    const ObjectPtr& latest = informer_.cache(kinds::kPod).Find(key);
    if (latest == nullptr) return;
    if (type == EventType::kWarning) {
      events_.Warning(*latest, reason, message);
    } else {
      events_.Normal(*latest, reason, message);
    }
  };
  std::unique_ptr<RunningPod> running =
      runtime_.Run(pod, {.on_change = [this, key] { queue_.Add(key); }, .on_event = on_event});
  RunningPod& started = *running;
  running_[key] = std::move(running);
  return started;
}

void PodWorker::ForgetPod(const Object& pod) {
  const bool was_running = running_.erase(pod.key()) > 0;
  if (was_running) nodes_[pod.node_name()].admitter.Release(pod.uid());
}

}  // namespace pinnace::kubelet_agent
