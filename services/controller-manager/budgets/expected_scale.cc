#include "services/controller-manager/budgets/expected_scale.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include "libs/views/scale.h"
#include "services/controller-manager/shared/trimming.h"

namespace pinnace::controller_manager {
namespace {

struct WorkloadScale {
  absl::string_view uid;
  int64_t replicas = 0;
};

absl::Status NoReplicasError(const Object& pod) {
  return absl::NotFoundError(
      absl::StrCat("the ", pod.controller()->kind, " of the pod ", pod.name(),
                   " has no replicas to measure against; give minAvailable as a number"));
}

// Returns the kind that a reference names. A built-in one may be named in any of the API versions
// that it has had.
const Kind* KindInAnyVersion(const Owner& owner, const KnownKinds& known_kinds) {
  const absl::string_view group = owner.api_version.substr(0, owner.api_version.find('/'));
  const bool is_apps = group == "apps" || group == "extensions";
  return known_kinds.FindByName(is_apps ? "apps/v1" : owner.api_version, owner.kind);
}

// Returns the object's controller if that is of `kind` and in the object's namespace, or else null.
ObjectPtr ControllerOfKind(const Object& object, const Kind& kind, const CacheView& cache) {
  const Owner* owner = object.controller();
  if (owner == nullptr || KindInAnyVersion(*owner, cache.known_kinds()) != &kind) return nullptr;
  const ObjectPtr& found = cache.Find(kind, object.ns(), owner->name);
  return found != nullptr && found->uid() == owner->uid ? found : nullptr;
}

absl::StatusOr<WorkloadScale> BuiltInScale(const Object& pod, const Kind& kind,
                                           const CacheView& cache) {
  ObjectPtr workload = IsScalable(kind) ? ControllerOfKind(pod, kind, cache) : nullptr;
  if (workload == nullptr) return NoReplicasError(pod);
  if (&kind == &kinds::kReplicaSet) {
    const ObjectPtr deployment = ControllerOfKind(*workload, kinds::kDeployment, cache);
    if (deployment != nullptr) workload = deployment;
  }
  return WorkloadScale{workload->uid(), ReplicasOf(*workload)};
}

// Returns where the stored object has the replicas of the kind's preferred version, or an empty
// path if that version has no scale.
absl::string_view ReplicasPathIn(const Object& stored, const DefinedKind& defined) {
  const absl::string_view preferred_path = defined.versions.front().spec_replicas_path;
  if (preferred_path.empty() || !defined.converts_by_webhook) return preferred_path;
  const DefinedKind::Version* own = defined.FindVersion(stored.ApiVersion());
  if (own == nullptr || own->spec_replicas_path.empty()) return preferred_path;
  return own->spec_replicas_path;
}

absl::StatusOr<WorkloadScale> CustomScale(const Object& pod, const Kind& kind,
                                          const CacheView& cache) {
  const ObjectPtr workload = ControllerOfKind(pod, kind, cache);
  if (workload == nullptr) return NoReplicasError(pod);
  const DefinedKind& defined = *cache.known_kinds().FindDefined(kind.group, kind.name);
  const absl::string_view path = ReplicasPathIn(*workload, defined);
  if (path.empty()) {
    return absl::NotFoundError(
        absl::StrCat(kind.QualifiedPlural(), " does not implement the scale subresource"));
  }
  const std::optional<int64_t> replicas = IntegerInSpec(*workload, path);
  if (!replicas) {
    return absl::NotFoundError(absl::StrCat("the spec replicas field \"", path,
                                            "\" does not exist in the ", kind.name, " ",
                                            workload->name()));
  }
  // The count may have been stored before the definition had a scale, and so be out of range.
  return WorkloadScale{workload->uid(), std::clamp<int64_t>(*replicas, 0, INT32_MAX)};
}

// Returns the scale of the workload of a pod that has a controller.
absl::StatusOr<WorkloadScale> ScaleOfWorkload(const Object& pod, const CacheView& cache) {
  const Kind* kind = KindInAnyVersion(*pod.controller(), cache.known_kinds());
  if (kind == nullptr) return NoReplicasError(pod);
  return kind->custom() ? CustomScale(pod, *kind, cache) : BuiltInScale(pod, *kind, cache);
}

}  // namespace

absl::StatusOr<int> ExpectedScale(const ObjectTable& pods, const CacheView& cache) {
  absl::flat_hash_set<absl::string_view> controllers_seen;
  absl::flat_hash_set<absl::string_view> workloads_seen;
  int64_t replicas = 0;
  for (const auto& [key, pod] : pods) {
    const Owner* controller = pod->controller();
    if (controller == nullptr) continue;
    if (!controllers_seen.insert(controller->uid).second) continue;
    const absl::StatusOr<WorkloadScale> scale = ScaleOfWorkload(*pod, cache);
    if (!scale.ok()) return scale.status();
    if (workloads_seen.insert(scale->uid).second) replicas += scale->replicas;
  }
  return static_cast<int>(std::min<int64_t>(replicas, INT32_MAX));
}

}  // namespace pinnace::controller_manager
