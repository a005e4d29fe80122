#include "services/controller-manager/deployments/replica_sets.h"

#include <algorithm>
#include <string>
#include <utility>

#include <absl/algorithm/container.h>

#include "libs/object/equality.h"
#include "libs/views/workloads.h"
#include "services/controller-manager/workloads/plan.h"

namespace pinnace::controller_manager {
namespace {

bool HaveSameEntries(const StringMap& a, const StringMap& b) {
  if (a.size() != b.size()) return false;
  for (const auto& [key, value] : a) {
    const auto in_b = b.find(key);
    if (in_b == b.end() || in_b->second != value) return false;
  }
  return true;
}

absl::string_view PodSpecOf(const Object& workload) {
  return PodSpecInTemplate(TemplateOf(workload));
}

std::string PodMetadataWithoutHash(const Object& workload) {
  v1::ObjectMeta metadata = MetadataInTemplate(TemplateOf(workload));
  metadata.mutable_labels()->erase(kTemplateHashLabel);
  return Encode(metadata);
}

// Returns the ReplicaSet that is to count as new, or null. `sets` has the oldest first.
const Object* ChooseNewReplicaSet(const Object& deployment, const std::vector<ObjectPtr>& sets) {
  const Object* spelled_differently = nullptr;
  for (const ObjectPtr& set : sets) {
    if (!TemplatesEqualIgnoringHash(*set, deployment)) continue;
    if (PodSpecOf(*set) == PodSpecOf(deployment)) return set.get();
    if (spelled_differently == nullptr) spelled_differently = set.get();
  }
  return spelled_differently;
}

}  // namespace

void ReplicaSetSettings::ApplyTo(v1::ReplicaSet& set) const {
  set.mutable_spec()->set_replicas(replicas);
  set.mutable_spec()->set_min_ready_seconds(min_ready_seconds);
  *set.mutable_metadata()->mutable_annotations() = annotations;
}

bool ReplicaSetSettings::operator==(const ReplicaSetSettings& other) const {
  return replicas == other.replicas && min_ready_seconds == other.min_ready_seconds &&
         HaveSameEntries(annotations, other.annotations);
}

OwnedReplicaSet OwnedReplicaSet::Of(ObjectPtr object, bool is_new) {
  auto parsed = Object::Parsed<v1::ReplicaSet>(WithoutTemplate(*object));
  return {.object = std::move(object),
          .is_new = is_new,
          .settings = {.replicas = parsed.spec().replicas(),
                       .min_ready_seconds = parsed.spec().min_ready_seconds(),
                       .annotations = std::move(*parsed.mutable_metadata()->mutable_annotations())},
          .status = std::move(*parsed.mutable_status())};
}

ReplicaCounts OwnedReplicaSet::Counts() const {
  return {.size = settings.replicas,
          .pods = status.replicas(),
          .available = status.available_replicas(),
          .desired_replicas = NumberIn(settings.annotations, kDesiredReplicasAnnotation),
          .max_replicas = NumberIn(settings.annotations, kMaxReplicasAnnotation)};
}

Write OwnedReplicaSet::ToUpdate(const ReplicaSetSettings& wanted) const {
  auto set = object->As<v1::ReplicaSet>();
  wanted.ApplyTo(set);
  return Write::ToUpdate(set);
}

std::vector<OwnedReplicaSet> ReadReplicaSets(const Object& deployment,
                                             std::vector<ObjectPtr> owned) {
  absl::c_sort(owned, IsOlder);
  const Object* new_set = ChooseNewReplicaSet(deployment, owned);
  std::vector<OwnedReplicaSet> sets;
  sets.reserve(owned.size());
  for (ObjectPtr& object : owned) {
    const bool is_new = object.get() == new_set;
    sets.push_back(OwnedReplicaSet::Of(std::move(object), is_new));
  }
  return sets;
}

const OwnedReplicaSet* FindNewReplicaSet(absl::Span<const OwnedReplicaSet> sets) {
  for (const OwnedReplicaSet& set : sets) {
    if (set.is_new) return &set;
  }
  return nullptr;
}

int MaxOldRevision(absl::Span<const OwnedReplicaSet> sets) {
  int revision = 0;
  for (const OwnedReplicaSet& set : sets) {
    if (!set.is_new) revision = std::max(revision, set.revision());
  }
  return revision;
}

bool TemplatesEqualIgnoringHash(const Object& a, const Object& b) {
  return SemanticallyEqualBytes(*v1::PodSpec::descriptor(), PodSpecOf(a), PodSpecOf(b)) &&
         PodMetadataWithoutHash(a) == PodMetadataWithoutHash(b);
}

}  // namespace pinnace::controller_manager
