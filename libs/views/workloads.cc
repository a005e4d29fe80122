#include "libs/views/workloads.h"

#include "libs/object/wire.h"
#include "pinnace/v1/controller_revision.pb.h"
#include "pinnace/v1/daemon_set.pb.h"
#include "pinnace/v1/deployment.pb.h"
#include "pinnace/v1/job.pb.h"
#include "pinnace/v1/replication.pb.h"
#include "pinnace/v1/stateful_set.pb.h"

namespace pinnace {
namespace {

// The numbers of the fields `selector` and `template` in a workload's spec.
struct WorkloadFields {
  const Kind* kind = nullptr;
  int selector = 0;
  int pod_template = 0;
};

template <typename Spec>
constexpr WorkloadFields WorkloadRow(const Kind& kind) {
  return {&kind, Spec::kSelectorFieldNumber, Spec::kTemplateFieldNumber};
}

constexpr WorkloadFields kWorkloadFields[] = {
    WorkloadRow<v1::ReplicaSetSpec>(kinds::kReplicaSet),
    WorkloadRow<v1::DeploymentSpec>(kinds::kDeployment),
    WorkloadRow<v1::StatefulSetSpec>(kinds::kStatefulSet),
    WorkloadRow<v1::DaemonSetSpec>(kinds::kDaemonSet),
    WorkloadRow<v1::JobSpec>(kinds::kJob),
    WorkloadRow<v1::ReplicationControllerSpec>(kinds::kReplicationController),
};

// Returns a kind's field numbers, which are 0 if the kind is not a workload.
WorkloadFields WorkloadFieldsOf(const Kind& kind) {
  for (const WorkloadFields& fields : kWorkloadFields) {
    if (fields.kind == &kind) return fields;
  }
  return {};
}

}  // namespace

bool IsWorkload(const Kind& kind) { return TemplateFieldOf(kind) != 0; }

int TemplateFieldOf(const Kind& kind) { return WorkloadFieldsOf(kind).pod_template; }

absl::string_view TemplateOf(const Object& workload) {
  return wire::Bytes(workload.spec_bytes(), {TemplateFieldOf(workload.kind())});
}

v1::ObjectMeta MetadataInTemplate(absl::string_view pod_template) {
  return Object::Parsed<v1::ObjectMeta>(
      wire::Bytes(pod_template, {v1::PodTemplateSpec::kMetadataFieldNumber}));
}

absl::string_view PodSpecInTemplate(absl::string_view pod_template) {
  return wire::Bytes(pod_template, {v1::PodTemplateSpec::kSpecFieldNumber});
}

std::string PodFromTemplate(const v1::ObjectMeta& metadata, absl::string_view pod_template) {
  std::string pod;
  wire::AppendBytes(pod, kMetadataField, Encode(metadata));
  wire::AppendBytes(pod, kSpecField, PodSpecInTemplate(pod_template));
  return pod;
}

std::string WithoutTemplate(const Object& workload) {
  const std::string spec = wire::Without(workload.spec_bytes(), {TemplateFieldOf(workload.kind())});
  return wire::Set(workload.bytes(), {kSpecField}, spec);
}

Selector SelectorOf(const Object& workload) {
  const int field = WorkloadFieldsOf(workload.kind()).selector;
  if (&workload.kind() == &kinds::kReplicationController) {
    // A ReplicationController's selector is a plain map of labels.
    const std::string spec = wire::Only(workload.spec_bytes(), field);
    return Selector::FromEqualities(Object::Parsed<v1::ReplicationControllerSpec>(spec).selector());
  }
  const absl::string_view selector = wire::Bytes(workload.spec_bytes(), {field});
  return Selector::From(Object::Parsed<v1::LabelSelector>(selector)).value_or(Selector());
}

absl::Duration MinReadyTimeOf(const Object& set) {
  constexpr int kField = v1::ReplicaSetSpec::kMinReadySecondsFieldNumber;
  static_assert(kField == v1::ReplicationControllerSpec::kMinReadySecondsFieldNumber);
  return absl::Seconds(wire::Find(set.spec_bytes(), {kField}).varint);
}

int DesiredNumberScheduledOf(const Object& daemon_set) {
  constexpr int kField = v1::DaemonSetStatus::kDesiredNumberScheduledFieldNumber;
  return static_cast<int>(wire::Find(daemon_set.status_bytes(), {kField}).varint);
}

absl::string_view ManagedByOf(const Object& job) {
  return wire::Bytes(job.spec_bytes(), {v1::JobSpec::kManagedByFieldNumber});
}

int64_t RevisionNumberOf(const Object& controller_revision) {
  constexpr int kField = v1::ControllerRevision::kRevisionFieldNumber;
  return static_cast<int64_t>(wire::Find(controller_revision.bytes(), {kField}).varint);
}

absl::string_view RevisionDataOf(const Object& controller_revision) {
  return wire::Bytes(controller_revision.bytes(), {v1::ControllerRevision::kDataFieldNumber});
}

}  // namespace pinnace
