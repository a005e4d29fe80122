#include "tools/inspect/explain/workload_name.h"

#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/object/kind_set.h"
#include "libs/views/workloads.h"

namespace pinnace::inspect {
namespace {

// Returns the name, or for a Deployment's ReplicaSet the name of the Deployment. A Deployment names
// each ReplicaSet after itself and a hash, which is a label of the set and of its pods. `object` is
// the set or one of its pods.
WorkloadName Named(const Object& object, absl::string_view kind, absl::string_view name) {
  const std::optional<absl::string_view> hash = object.labels().Find(kTemplateHashLabel);
  if (kind == kinds::kReplicaSet.name && hash &&
      absl::ConsumeSuffix(&name, absl::StrCat("-", *hash))) {
    kind = kinds::kDeployment.name;
  }
  return {std::string(object.ns()), std::string(name), absl::AsciiStrToLower(kind)};
}

}  // namespace

WorkloadName WorkloadName::Of(const Object& workload) {
  return Named(workload, workload.kind().name, workload.name());
}

WorkloadName WorkloadName::OfController(const Object& object) {
  return Named(object, object.controller()->kind, object.controller()->name);
}

WorkloadName WorkloadName::OfPod(const Object& pod) {
  const Owner* owner = pod.controller();
  if (owner == nullptr) return Of(pod);
  const Kind* kind = BuiltInKinds().FindByName(owner->api_version, owner->kind);
  return kind != nullptr && !IsWorkload(*kind) ? Of(pod) : OfController(pod);
}

}  // namespace pinnace::inspect
