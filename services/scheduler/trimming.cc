#include "services/scheduler/trimming.h"

#include <utility>

#include "libs/client/trimmed_client.h"
#include "pinnace/v1/meta.pb.h"
#include "pinnace/v1/replication.pb.h"
#include "pinnace/v1/stateful_set.pb.h"

namespace pinnace::scheduler {

ObjectPtr TrimForScheduling(ObjectPtr object) {
  constexpr int kUnusedMetadata[] = {v1::ObjectMeta::kAnnotationsFieldNumber,
                                     v1::ObjectMeta::kManagedFieldsFieldNumber};
  const Kind* kind = &object->kind();
  // A write of a pod's status carries its metadata, and an annotation names a claim's node.
  if (kind == &kinds::kPod || kind == &kinds::kPersistentVolumeClaim) {
    return WithoutManagedFields(std::move(object));
  }
  // A workload matters only for its selector, which says what pods to spread.
  if (kind == &kinds::kReplicaSet) {
    return WithoutFields(std::move(object), kUnusedMetadata,
                         {v1::ReplicaSetSpec::kTemplateFieldNumber});
  }
  if (kind == &kinds::kReplicationController) {
    return WithoutFields(std::move(object), kUnusedMetadata,
                         {v1::ReplicationControllerSpec::kTemplateFieldNumber});
  }
  if (kind == &kinds::kStatefulSet) {
    return WithoutFields(std::move(object), kUnusedMetadata,
                         {v1::StatefulSetSpec::kTemplateFieldNumber,
                          v1::StatefulSetSpec::kVolumeClaimTemplatesFieldNumber});
  }
  return WithoutFields(std::move(object), kUnusedMetadata);
}

}  // namespace pinnace::scheduler
