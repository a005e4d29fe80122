#include "services/api-server/registry/scale.h"

#include <absl/strings/str_cat.h>

#include "libs/api/selector.h"
#include "libs/api/times.h"
#include "libs/api/wire.h"
#include "pinnace/v1/replication.pb.h"
#include "services/api-server/registry/update.h"

namespace pinnace {
namespace {

constexpr int kReplicasField = 1;  // In the spec, and in the status.

int32_t ReplicasIn(absl::string_view part) {
  return static_cast<int32_t>(wire::Find(part, {kReplicasField}).varint);
}

Selector SelectorOf(const Object& object) {
  if (&object.kind() == &kinds::kReplicationController) {
    return Selector::FromEqualities(
        Object::Parsed<v1::ReplicationControllerSpec>(object.spec_bytes()).selector());
  }
  const absl::string_view selector =
      wire::Bytes(object.spec_bytes(), {v1::ReplicaSetSpec::kSelectorFieldNumber});
  return Selector::From(Object::Parsed<v1::LabelSelector>(selector)).value_or(Selector());
}

void SetReplicas(Message& object, int32_t replicas) {
  Message& spec = *object.GetReflection()->MutableMessage(
      &object, object.GetDescriptor()->FindFieldByNumber(kSpecField));
  spec.GetReflection()->SetInt32(&spec, spec.GetDescriptor()->FindFieldByNumber(kReplicasField),
                                 replicas);
}

}  // namespace

v1::Scale ScaleOf(const Object& object) {
  v1::Scale scale;
  v1::ObjectMeta& metadata = *scale.mutable_metadata();
  metadata.set_name(std::string(object.name()));
  metadata.set_namespace_(std::string(object.ns()));
  metadata.set_uid(std::string(object.uid()));
  metadata.set_resource_version(absl::StrCat(object.revision()));
  *metadata.mutable_creation_timestamp() = ToTimestamp(object.created());
  scale.mutable_spec()->set_replicas(ReplicasIn(object.spec_bytes()));
  scale.mutable_status()->set_replicas(ReplicasIn(object.status_bytes()));
  scale.mutable_status()->set_selector(SelectorOf(object).ToString());
  return scale;
}

absl::StatusOr<WritePlan> PlanScale(const WriteContext& context, v1::Scale scale) {
  v1::ObjectMeta& stated = *scale.mutable_metadata();
  if (absl::Status status = context.AdoptKey(stated); !status.ok()) return status;
  if (absl::Status status = CheckUid(context, stated.uid()); !status.ok()) return status;

  Message& object = context.ParseCurrent();
  if (!stated.resource_version().empty()) {
    MutableMetadataOf(object).set_resource_version(stated.resource_version());
  }
  SetReplicas(object, scale.spec().replicas());
  return PlanUpdate(context, object, Subresource::kScale);
}

}  // namespace pinnace
