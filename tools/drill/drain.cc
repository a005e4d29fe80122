#include "tools/drill/drain.h"

#include "libs/object/errors.h"

namespace pinnace::drill {
namespace {

constexpr absl::Duration kEvictionRetry = absl::Seconds(1);

std::string WhyRefused(const absl::Status& refusal) {
  const std::vector<FieldError> causes = DetailsOf(refusal).causes;
  return causes.empty() ? std::string(refusal.message()) : causes[0].message;
}

}  // namespace

bool IsDaemonOrMirrorPod(const Object& pod) {
  const Owner* owner = pod.controller();
  return (owner != nullptr && owner->kind == kinds::kDaemonSet.name) ||
         pod.Annotation("kubernetes.io/config.mirror");
}

absl::Status SetCordoned(TargetCluster& cluster, const std::vector<std::string>& nodes,
                         bool cordoned) {
  WriteBatch batch;
  for (const std::string& node : nodes) {
    const char* patch =
        cordoned ? R"({"spec":{"unschedulable":true}})" : R"({"spec":{"unschedulable":null}})";
    batch.writes.push_back({&kinds::kNode, {.name = node}, Write::Patch{.json = patch}});
  }
  const absl::StatusOr<TargetCluster::Results> results = cluster.Commit(std::move(batch));
  absl::Status status = results.status();
  for (const WriteResult& result : results.value_or(TargetCluster::Results()))
    status.Update(result.status);
  return status;
}

absl::StatusOr<std::map<ObjectKey, std::string>> DrainNodes(TargetCluster& cluster,
                                                            const inspect::WorkloadIndex& index,
                                                            const std::vector<std::string>& nodes,
                                                            absl::Duration limit) {
  const absl::Time deadline = cluster.Now() + limit;
  if (absl::Status status = SetCordoned(cluster, nodes, true); !status.ok()) return status;
  const std::set<absl::string_view> drained(nodes.begin(), nodes.end());
  std::vector<ObjectPtr> left;
  for (const auto& [key, pod] : index.objects().Of(kinds::kPod)) {
    if (drained.contains(pod->node_name()) && !IsDaemonOrMirrorPod(*pod)) left.push_back(pod);
  }
  const auto all_gone = [&] {
    std::erase_if(left, [&](const ObjectPtr& pod) {
      const ObjectPtr& now = index.objects().Of(kinds::kPod).Find(pod->ns(), pod->name());
      return now == nullptr || now->uid() != pod->uid();
    });
    return left.empty();
  };
  while (true) {
    WriteBatch batch{.return_objects = false};
    for (const ObjectPtr& pod : left) {
      batch.writes.push_back({&kinds::kPod, pod->key(), Write::Evict(), std::string(pod->uid())});
    }
    const absl::StatusOr<TargetCluster::Results> results = cluster.Commit(std::move(batch));
    if (!results.ok()) return results.status();
    std::map<ObjectKey, std::string> reasons;
    for (size_t i = 0; i < left.size(); ++i) {
      const absl::Status& status = (*results)[i].status;
      reasons[left[i]->key()] =
          status.ok() ? "It is evicted, but has not gone yet" : WhyRefused(status);
    }
    const absl::StatusOr<bool> done =
        cluster.RunUntil(all_gone, std::min(kEvictionRetry, deadline - cluster.Now()));
    if (!done.ok()) return done.status();
    if (!*done && cluster.Now() < deadline) continue;
    std::map<ObjectKey, std::string> held;
    for (const ObjectPtr& pod : left) held.insert(reasons.extract(pod->key()));
    return held;
  }
}

}  // namespace pinnace::drill
