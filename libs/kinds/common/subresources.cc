#include "libs/kinds/common/subresources.h"

#include "libs/kinds/autoscaling/scale.h"
#include "libs/views/scale.h"
#include "pinnace/v1/subresources.pb.h"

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

}  // namespace pinnace
