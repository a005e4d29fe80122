#include "services/controller-manager/replicas/replica_spec.h"

#include "libs/views/scale.h"
#include "pinnace/v1/replication.pb.h"

namespace pinnace::controller_manager {

ReplicaSpec ReplicaSpec::Of(const Object& set) {
  const v1::ObjectMeta metadata = MetadataInTemplate(TemplateOf(set));
  return {.replicas = ReplicasOf(set),
          .min_ready = MinReadyTimeOf(set),
          .selector = SelectorOf(set),
          .template_labels = Selector::FromEqualities(metadata.labels())};
}

}  // namespace pinnace::controller_manager
