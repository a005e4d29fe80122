#include "services/controller-manager/replicas/replica_spec.h"

#include "libs/api/wire.h"
#include "pinnace/v1/replication.pb.h"

namespace pinnace {

ReplicaSpec ReplicaSpec::Of(const Object& set) {
  constexpr int kMinReadyField = v1::ReplicaSetSpec::kMinReadySecondsFieldNumber;
  static_assert(kMinReadyField == v1::ReplicationControllerSpec::kMinReadySecondsFieldNumber);
  const auto metadata = Object::Parsed<v1::ObjectMeta>(
      wire::Bytes(TemplateOf(set), {v1::PodTemplateSpec::kMetadataFieldNumber}));
  return {.replicas = ReplicasOf(set),
          .min_ready = absl::Seconds(wire::Find(set.spec_bytes(), {kMinReadyField}).varint),
          .selector = SelectorOf(set),
          .template_labels = Selector::FromEqualities(metadata.labels())};
}

}  // namespace pinnace
