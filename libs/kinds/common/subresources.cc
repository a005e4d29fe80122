#include "libs/kinds/common/subresources.h"

#include <string>

#include <absl/strings/str_cat.h>

#include "libs/kinds/autoscaling/scale.h"
#include "libs/object/times.h"
#include "libs/views/scale.h"
#include "libs/views/workloads.h"

namespace pinnace {
namespace {

void CopyReplicas(const Message& body, Message& object, FieldErrors& errors) {
  const auto& scale = static_cast<const v1::Scale&>(body);
  ValidateScale(scale, errors);
  SetReplicas(object, scale.spec().replicas());
}

}  // namespace

SubresourceRow StatusSubresource() {
  return {.name = "status", .verbs = {"get", "patch", "update"}};
}

SubresourceRow ScaleSubresource() {
  return {.name = "scale",
          .verbs = {"get", "patch", "update"},
          .body = SchemaOfMessage<v1::Scale>,
          .copy_fields = CopyReplicas};
}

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

}  // namespace pinnace
