#include "services/controller-manager/cleanup/pod_collection.h"

#include <utility>

#include <absl/algorithm/container.h>

#include "libs/views/metadata.h"
#include "libs/views/node.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/node.pb.h"
#include "services/controller-manager/shared/edits.h"

namespace pinnace::controller_manager {
namespace {

bool OnlyFinalizersRemain(const Object& pod) {
  return pod.terminating() && DeletionGraceSecondsOf(pod) == 0;
}

}  // namespace

std::optional<ObjectKey> EndedPods::Add(const Object& pod) {
  pods_.insert(EntryOf(pod));
  if (pods_.size() <= limit_) return std::nullopt;
  auto first = pods_.extract(pods_.begin());
  return std::move(first.value().key);
}

void EndedPods::Remove(const Object& pod) { pods_.erase(EntryOf(pod)); }

EndedPods::Entry EndedPods::EntryOf(const Object& pod) {
  return {.not_evicted = StatusReasonOf(pod) != "Evicted",
          .created_seconds = absl::ToUnixSeconds(pod.created()),
          .key = pod.key()};
}

bool IsOutOfService(const Object& node) {
  const auto spec = Object::Parsed<v1::NodeSpec>(node.spec_bytes());
  const auto is_out_of_service = [](const v1::Taint& taint) {
    return taint.key() == "node.kubernetes.io/out-of-service";
  };
  return absl::c_any_of(spec.taints(), is_out_of_service) && !IsNodeReady(node);
}

std::optional<Write> PlanCollection(const Object& pod, const PodCircumstances& circumstances,
                                    absl::Time now) {
  const bool stranded =
      pod.terminating() && (pod.node_name().empty() || circumstances.node_out_of_service);
  if (!stranded && !circumstances.node_gone && !circumstances.surplus) return std::nullopt;
  if (!HasEnded(pod)) {
    auto status = Object::Parsed<v1::PodStatus>(pod.status_bytes());
    status.set_phase(kFailed);
    status.set_observed_generation(pod.generation());
    if (circumstances.node_gone) {
      const ConditionState why = {kDisruptionTarget, kTrue, "DeletionByPodGC",
                                  "PodGC: node no longer exists"};
      SetPodCondition(pod, status, why, now);
    }
    return Write::ToSetStatus(pod, status);
  }
  if (OnlyFinalizersRemain(pod)) return std::nullopt;
  return Write::ToDelete(pod, {.grace_seconds = 0});
}

}  // namespace pinnace::controller_manager
