#include "libs/kinds/scale_of.h"

#include <string>

#include <absl/strings/str_cat.h>

#include "libs/kinds/custom/custom_scale.h"
#include "libs/object/times.h"
#include "libs/views/scale.h"
#include "libs/views/workloads.h"

namespace pinnace {
namespace {

// Fills in `scale`, and returns whether the object says how many replicas it wants.
bool ReadScale(const KindVersion& served, const Object& object, v1::Scale& scale) {
  v1::ObjectMeta& metadata = *scale.mutable_metadata();
  metadata.set_name(std::string(object.name()));
  metadata.set_namespace_(std::string(object.ns()));
  metadata.set_uid(std::string(object.uid()));
  metadata.set_resource_version(absl::StrCat(object.revision()));
  *metadata.mutable_creation_timestamp() = ToTimestamp(object.created());
  if (object.kind().custom()) return ReadCustomScale(served.scale_paths, object, scale);

  scale.mutable_spec()->set_replicas(ReplicasOf(object));
  scale.mutable_status()->set_replicas(CurrentReplicasOf(object));
  scale.mutable_status()->set_selector(SelectorOf(object).ToString());
  return true;
}

}  // namespace

absl::StatusOr<v1::Scale> ScaleOf(const KindVersion& served, const Object& object) {
  v1::Scale scale;
  if (ReadScale(served, object, scale)) return scale;
  return absl::InternalError(absl::StrCat("the spec replicas field \"",
                                          served.scale_paths.spec_replicas, "\" does not exist"));
}

v1::Scale ScaleToPatch(const KindVersion& served, const Object& object) {
  v1::Scale scale;
  if (!ReadScale(served, object, scale)) scale.mutable_spec()->set_replicas(kUnsetReplicas);
  return scale;
}

}  // namespace pinnace
