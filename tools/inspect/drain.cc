#include "tools/inspect/drain.h"

#include <algorithm>
#include <set>
#include <utility>

#include "libs/object/errors.h"

namespace pinnace::inspect {
namespace {

constexpr absl::Duration kEvictionRetry = absl::Seconds(1);
constexpr char kMirrorPodAnnotation[] = "kubernetes.io/config.mirror";

std::string WhyRefused(const absl::Status& refusal) {
  const std::vector<FieldError> causes = DetailsOf(refusal).causes;
  return causes.empty() ? std::string(refusal.message()) : causes[0].message;
}

std::vector<ObjectPtr> PodsToEvict(const WorkloadIndex& index,
                                   const std::vector<std::string>& nodes) {
  const std::set<absl::string_view> drained(nodes.begin(), nodes.end());
  std::vector<ObjectPtr> pods;
  for (const auto& [key, pod] : index.objects().Of(kinds::kPod)) {
    if (drained.contains(pod->node_name()) && !IsDaemonOrMirrorPod(*pod)) pods.push_back(pod);
  }
  return pods;
}

// Asks once for the eviction of each pod, and returns for each pod why it may still be there.
absl::StatusOr<UndrainedPods> Evict(ClusterDriver& cluster, const std::vector<ObjectPtr>& pods) {
  WriteBatch batch{.return_objects = false};
  for (const ObjectPtr& pod : pods) {
    batch.writes.push_back({&kinds::kPod, pod->key(), Write::Evict(), std::string(pod->uid())});
  }
  const absl::StatusOr<std::vector<WriteResult>> results = cluster.Commit(std::move(batch));
  if (!results.ok()) return results.status();
  UndrainedPods reasons;
  for (size_t i = 0; i < pods.size(); ++i) {
    const absl::Status& status = (*results)[i].status;
    reasons[pods[i]->key()] =
        status.ok() ? "It is evicted, but has not gone yet" : WhyRefused(status);
  }
  return reasons;
}

}  // namespace

bool IsDaemonOrMirrorPod(const Object& pod) {
  const Owner* owner = pod.controller();
  const bool is_daemon = owner != nullptr && owner->kind == kinds::kDaemonSet.name;
  return is_daemon || pod.Annotation(kMirrorPodAnnotation);
}

absl::Status SetCordoned(ClusterDriver& cluster, const std::vector<std::string>& nodes,
                         bool cordoned) {
  const char* patch =
      cordoned ? R"({"spec":{"unschedulable":true}})" : R"({"spec":{"unschedulable":null}})";
  WriteBatch batch;
  for (const std::string& node : nodes) {
    batch.writes.push_back({&kinds::kNode, {.name = node}, Write::Patch{.json = patch}});
  }
  const absl::StatusOr<std::vector<WriteResult>> results = cluster.Commit(std::move(batch));
  if (!results.ok()) return results.status();
  for (const WriteResult& result : *results) {
    if (!result.status.ok()) return result.status;
  }
  return absl::OkStatus();
}

absl::StatusOr<UndrainedPods> DrainNodes(ClusterDriver& cluster, const WorkloadIndex& index,
                                         const std::vector<std::string>& nodes,
                                         absl::Duration limit) {
  const absl::Time deadline = cluster.Now() + limit;
  if (absl::Status status = SetCordoned(cluster, nodes, /*cordoned=*/true); !status.ok()) {
    return status;
  }
  std::vector<ObjectPtr> remaining = PodsToEvict(index, nodes);
  const auto is_gone = [&](const ObjectPtr& pod) {
    const ObjectPtr& current = index.objects().Of(kinds::kPod).Find(pod->ns(), pod->name());
    return current == nullptr || current->uid() != pod->uid();
  };
  const auto all_gone = [&] {
    std::erase_if(remaining, is_gone);
    return remaining.empty();
  };
  while (true) {
    absl::StatusOr<UndrainedPods> reasons = Evict(cluster, remaining);
    if (!reasons.ok()) return reasons.status();
    const absl::StatusOr<bool> done =
        cluster.RunUntil(all_gone, std::min(kEvictionRetry, deadline - cluster.Now()));
    if (!done.ok()) return done.status();
    if (*done || cluster.Now() >= deadline) {
      UndrainedPods undrained;
      for (const ObjectPtr& pod : remaining) undrained.insert(reasons->extract(pod->key()));
      return undrained;
    }
  }
}

}  // namespace pinnace::inspect
