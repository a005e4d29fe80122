#include "tools/inspect/workload_index.h"

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/object/kind_set.h"
#include "libs/object/well_known.h"
#include "libs/views/pod_status.h"
#include "libs/views/scale.h"
#include "libs/views/workloads.h"

namespace pinnace::inspect {

std::string ObjectRef::ToString() const {
  const bool omits_namespace = key.ns.empty() || key.ns == kDefaultNamespace;
  return absl::StrCat(kind->Singular(), "/", key.name, omits_namespace ? "" : " (" + key.ns + ")");
}

ObjectRef WorkloadOf(const Object& pod) {
  const Owner* owner = pod.controller();
  const Kind* kind =
      owner != nullptr ? BuiltInKinds().FindByName(owner->api_version, owner->kind) : nullptr;
  if (kind == nullptr || !IsWorkload(*kind)) return RefTo(pod);
  absl::string_view name = owner->name;
  const std::optional<absl::string_view> hash = pod.labels().Find(kTemplateHashLabel);
  if (kind == &kinds::kReplicaSet && hash && absl::ConsumeSuffix(&name, absl::StrCat("-", *hash))) {
    kind = &kinds::kDeployment;
  }
  return {kind, {std::string(pod.ns()), std::string(name)}};
}

absl::Span<const Kind* const> WorkloadIndex::Kinds() {
  static constexpr const Kind* kKinds[] = {&kinds::kNode,
                                           &kinds::kPod,
                                           &kinds::kDeployment,
                                           &kinds::kReplicaSet,
                                           &kinds::kReplicationController,
                                           &kinds::kStatefulSet,
                                           &kinds::kDaemonSet,
                                           &kinds::kJob,
                                           &kinds::kPodDisruptionBudget};
  return kKinds;
}

bool WorkloadIndex::Apply(const ObjectPtr& before, const ObjectPtr& after) {
  const Object& object = after != nullptr ? *after : *before;
  const bool is_counted = absl::c_linear_search(Kinds(), &object.kind());
  if (!is_counted && !IsCustomOrDefinition(object.kind())) return false;
  ObjectTable& table = objects_.tables[&object.kind()];
  if (after != nullptr) {
    table.Put(after);
  } else {
    table.Remove(object.ns(), object.name());
  }
  if (!is_counted) return true;
  if (&object.kind() != &kinds::kPod) {
    on_change_(RefTo(object));
    return true;
  }
  const ObjectRef old_workload = WorkloadOf(before != nullptr ? *before : object);
  const ObjectRef new_workload = WorkloadOf(object);
  if (before != nullptr) {
    Members& members = members_[old_workload];
    members.pods.Remove(before->ns(), before->name());
    if (IsServing(*before)) --members.ready;
  }
  if (after != nullptr) {
    Members& members = members_[new_workload];
    members.pods.Put(after);
    if (IsServing(*after)) ++members.ready;
  }
  if (old_workload != new_workload) on_change_(old_workload);
  on_change_(new_workload);
  return true;
}

void WorkloadIndex::SetDown(const std::string& node, bool down) {
  if (down_.contains(node) == down) return;
  if (down) {
    down_.insert(node);
  } else {
    down_.erase(node);
  }
  for (const auto& [key, pod] : objects_.Of(kinds::kPod)) {
    if (pod->node_name() != node || pod->terminating() || !IsPodReady(*pod)) continue;
    if (presumed_unready_.contains(pod->uid())) continue;
    const ObjectRef workload = WorkloadOf(*pod);
    members_[workload].ready += down ? -1 : 1;
    on_change_(workload);
  }
}

void WorkloadIndex::SetPresumedUnready(const Object& pod, bool unready) {
  const ObjectPtr& stored = Find(RefTo(pod));
  const auto is_serving = [&] { return stored != nullptr && IsServing(*stored); };
  const bool was_serving = is_serving();
  if (unready) {
    presumed_unready_.emplace(pod.uid());
  } else {
    presumed_unready_.erase(std::string(pod.uid()));
  }
  if (is_serving() == was_serving) return;
  const ObjectRef workload = WorkloadOf(*stored);
  members_[workload].ready += was_serving ? -1 : 1;
  on_change_(workload);
}

bool WorkloadIndex::IsServing(const Object& pod) const {
  if (pod.terminating() || !IsPodReady(pod) || presumed_unready_.contains(pod.uid())) return false;
  return down_.empty() || !IsDown(pod.node_name());
}

std::vector<ObjectRef> WorkloadIndex::Workloads() const {
  std::vector<ObjectRef> workloads;
  for (const Kind* kind : Kinds()) {
    if (kind != &kinds::kPod && !IsWorkload(*kind)) continue;
    for (const auto& [key, object] : objects_.Of(*kind)) {
      if (object->controller() == nullptr) workloads.push_back(RefTo(*object));
    }
  }
  absl::c_sort(workloads);
  return workloads;
}

std::vector<ObjectPtr> WorkloadIndex::PodsOf(const ObjectRef& workload) const {
  if (workload.kind == &kinds::kPod) {
    const ObjectPtr& pod = Find(workload);
    return pod != nullptr ? std::vector{pod} : std::vector<ObjectPtr>();
  }
  const auto found = members_.find(workload);
  return found == members_.end() ? std::vector<ObjectPtr>()
                                 : found->second.pods.InNamespace(workload.key.ns);
}

int WorkloadIndex::ReadyPods(const ObjectRef& workload) const {
  const auto found = members_.find(workload);
  return found == members_.end() ? 0 : found->second.ready;
}

std::optional<int> WorkloadIndex::WantedPods(const ObjectRef& workload) const {
  const ObjectPtr& object = Find(workload);
  if (object == nullptr || object->terminating() || object->controller() != nullptr) {
    return std::nullopt;
  }
  if (IsScalable(*workload.kind)) return ReplicasOf(*object);
  if (workload.kind != &kinds::kDaemonSet) return std::nullopt;
  return DesiredNumberScheduledOf(*object);
}

}  // namespace pinnace::inspect
