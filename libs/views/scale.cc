#include "libs/views/scale.h"

#include <absl/strings/str_cat.h>

#include "libs/base/log.h"
#include "libs/object/wire.h"
#include "pinnace/v1/deployment.pb.h"
#include "pinnace/v1/replication.pb.h"
#include "pinnace/v1/stateful_set.pb.h"

namespace pinnace {
namespace {

// The numbers of the field `replicas` in a kind's spec and status.
struct ScaleFields {
  const Kind* kind;
  int in_spec;
  int in_status;
};

template <typename Spec, typename Status>
constexpr ScaleFields ScaleRow(const Kind& kind) {
  return {&kind, Spec::kReplicasFieldNumber, Status::kReplicasFieldNumber};
}

constexpr ScaleFields kScaleFields[] = {
    ScaleRow<v1::ReplicaSetSpec, v1::ReplicaSetStatus>(kinds::kReplicaSet),
    ScaleRow<v1::DeploymentSpec, v1::DeploymentStatus>(kinds::kDeployment),
    ScaleRow<v1::StatefulSetSpec, v1::StatefulSetStatus>(kinds::kStatefulSet),
    ScaleRow<v1::ReplicationControllerSpec, v1::ReplicationControllerStatus>(
        kinds::kReplicationController),
};

const ScaleFields* FindScaleFields(const Kind& kind) {
  for (const ScaleFields& fields : kScaleFields) {
    if (fields.kind == &kind) return &fields;
  }
  return nullptr;
}

const ScaleFields& ScaleFieldsOf(const Kind& kind) {
  const ScaleFields* fields = FindScaleFields(kind);
  if (fields == nullptr) Die(absl::StrCat(kind.plural, " cannot be scaled"));
  return *fields;
}

}  // namespace

bool IsScalable(const Kind& kind) { return FindScaleFields(kind) != nullptr; }

int ReplicasOf(const Object& object) {
  const int field = ScaleFieldsOf(object.kind()).in_spec;
  return static_cast<int>(wire::Find(object.spec_bytes(), {field}).varint);
}

int CurrentReplicasOf(const Object& object) {
  const int field = ScaleFieldsOf(object.kind()).in_status;
  return static_cast<int>(wire::Find(object.status_bytes(), {field}).varint);
}

void SetReplicas(Message& object, int replicas) {
  const auto* spec_field = object.GetDescriptor()->FindFieldByNumber(kSpecField);
  Message* spec = object.GetReflection()->MutableMessage(&object, spec_field);
  const int number = ScaleFieldsOf(KindOf(object)).in_spec;
  spec->GetReflection()->SetInt32(spec, spec->GetDescriptor()->FindFieldByNumber(number), replicas);
}

}  // namespace pinnace
