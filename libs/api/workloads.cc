#include "libs/api/workloads.h"

#include "libs/api/wire.h"
#include "pinnace/v1/daemon_set.pb.h"
#include "pinnace/v1/job.pb.h"
#include "pinnace/v1/replication.pb.h"

namespace pinnace {

// The kinds that can be scaled all number these three fields as a ReplicaSet does.

int TemplateFieldOf(const Kind& kind) {
  if (&kind == &kinds::kDaemonSet) return v1::DaemonSetSpec::kTemplateFieldNumber;
  if (&kind == &kinds::kJob) return v1::JobSpec::kTemplateFieldNumber;
  return kind.has_scale ? v1::ReplicaSetSpec::kTemplateFieldNumber : 0;
}

absl::string_view TemplateOf(const Object& workload) {
  return wire::Bytes(workload.spec_bytes(), {TemplateFieldOf(workload.kind())});
}

Selector SelectorOf(const Object& workload) {
  const Kind* kind = &workload.kind();
  int field = v1::ReplicaSetSpec::kSelectorFieldNumber;
  if (kind == &kinds::kReplicationController) {
    return Selector::FromEqualities(
        Object::Parsed<v1::ReplicationControllerSpec>(wire::Only(workload.spec_bytes(), field))
            .selector());
  }
  if (kind == &kinds::kDaemonSet) field = v1::DaemonSetSpec::kSelectorFieldNumber;
  if (kind == &kinds::kJob) field = v1::JobSpec::kSelectorFieldNumber;
  return Selector::From(
             Object::Parsed<v1::LabelSelector>(wire::Bytes(workload.spec_bytes(), {field})))
      .value_or(Selector());
}

int ReplicasOf(const Object& workload) {
  return static_cast<int>(
      wire::Find(workload.spec_bytes(), {v1::ReplicaSetSpec::kReplicasFieldNumber}).varint);
}

}  // namespace pinnace
