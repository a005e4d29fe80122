#include "services/api-server/registry/scale.h"

#include <absl/strings/str_cat.h>

#include "libs/kinds/autoscaling/scale.h"
#include "libs/object/errors.h"
#include "libs/object/times.h"
#include "libs/views/scale.h"
#include "libs/views/workloads.h"
#include "services/api-server/registry/update.h"

namespace pinnace::api_server {

v1::Scale ScaleOf(const Object& object) {
  v1::Scale scale;
  v1::ObjectMeta& metadata = *scale.mutable_metadata();
  metadata.set_name(std::string(object.name()));
  metadata.set_namespace_(std::string(object.ns()));
  metadata.set_uid(std::string(object.uid()));
  metadata.set_resource_version(absl::StrCat(object.revision()));
  *metadata.mutable_creation_timestamp() = ToTimestamp(object.created());
  scale.mutable_spec()->set_replicas(ReplicasOf(object));
  scale.mutable_status()->set_replicas(CurrentReplicasOf(object));
  scale.mutable_status()->set_selector(SelectorOf(object).ToString());
  return scale;
}

absl::StatusOr<WritePlan> PlanScale(const WriteContext& context, v1::Scale scale) {
  v1::ObjectMeta& stated = *scale.mutable_metadata();
  if (absl::Status status = context.AdoptKey(stated); !status.ok()) return status;
  if (absl::Status status = CheckUid(context, stated.uid()); !status.ok()) return status;

  FieldErrors errors;
  ValidateScale(scale, errors);
  if (!errors.empty()) return InvalidError(context.kind, context.key.name, errors);

  Message& object = context.ParseCurrent();
  if (!stated.resource_version().empty()) {
    MutableMetadataOf(object).set_resource_version(stated.resource_version());
  }
  SetReplicas(object, scale.spec().replicas());
  return PlanUpdate(context, object, Subresource::kScale);
}

}  // namespace pinnace::api_server
