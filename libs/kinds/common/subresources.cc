#include "libs/kinds/common/subresources.h"

#include "pinnace/v1/subresources.pb.h"

namespace pinnace {

SubresourceRow StatusSubresource() {
  return {.name = "status", .verbs = {"get", "patch", "update"}};
}

SubresourceRow ScaleSubresource() {
  return {.name = "scale", .verbs = {"get", "patch", "update"}, .body = SchemaOfMessage<v1::Scale>};
}

}  // namespace pinnace
