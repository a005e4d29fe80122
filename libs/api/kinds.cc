// The table of kinds. A new kind is a message, a row here, and its rules.

#include <array>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/api/kind.h"
#include "libs/api/rules/rules.h"
#include "libs/base/log.h"
#include "pinnace/v1/claim.pb.h"
#include "pinnace/v1/config.pb.h"
#include "pinnace/v1/controller_revision.pb.h"
#include "pinnace/v1/daemon_set.pb.h"
#include "pinnace/v1/deployment.pb.h"
#include "pinnace/v1/disruption_budget.pb.h"
#include "pinnace/v1/endpoint_slice.pb.h"
#include "pinnace/v1/event.pb.h"
#include "pinnace/v1/job.pb.h"
#include "pinnace/v1/lease.pb.h"
#include "pinnace/v1/namespace.pb.h"
#include "pinnace/v1/node.pb.h"
#include "pinnace/v1/pod.pb.h"
#include "pinnace/v1/priority_class.pb.h"
#include "pinnace/v1/replication.pb.h"
#include "pinnace/v1/service.pb.h"
#include "pinnace/v1/stateful_set.pb.h"

namespace pinnace {
namespace {

template <typename M>
const Message& Prototype() {
  return M::default_instance();
}

constexpr auto kBool = SelectableField::Type::kBool;
constexpr auto kInteger = SelectableField::Type::kInteger;

SelectableField InvolvedObject(absl::string_view name, int number) {
  return {name, {v1::Event::kInvolvedObjectFieldNumber, number}};
}

}  // namespace

namespace kinds {

const Kind kPod = {
    .name = "Pod",
    .plural = "pods",
    .short_names = {"po"},
    .in_all = true,
    .has_status = true,
    .selectable_fields =
        {
            {"spec.nodeName", {kSpecField, v1::PodSpec::kNodeNameFieldNumber}},
            {"spec.restartPolicy", {kSpecField, v1::PodSpec::kRestartPolicyFieldNumber}},
            {"spec.schedulerName", {kSpecField, v1::PodSpec::kSchedulerNameFieldNumber}},
            {"spec.serviceAccountName", {kSpecField, v1::PodSpec::kServiceAccountNameFieldNumber}},
            {"spec.hostNetwork", {kSpecField, v1::PodSpec::kHostNetworkFieldNumber}, kBool},
            {"status.phase", {kStatusField, v1::PodStatus::kPhaseFieldNumber}},
            {"status.podIP", {kStatusField, v1::PodStatus::kPodIpFieldNumber}},
            {"status.nominatedNodeName",
             {kStatusField, v1::PodStatus::kNominatedNodeNameFieldNumber}},
        },
    .number = 1,
    .prototype = Prototype<v1::Pod>,
    .rules = PodRules,
};

const Kind kNode = {
    .name = "Node",
    .plural = "nodes",
    .short_names = {"no"},
    .namespaced = false,
    .has_status = true,
    .selectable_fields = {{"spec.unschedulable",
                           {kSpecField, v1::NodeSpec::kUnschedulableFieldNumber},
                           kBool}},
    .number = 2,
    .prototype = Prototype<v1::Node>,
    .rules = NodeRules,
};

const Kind kNamespace = {
    .name = "Namespace",
    .plural = "namespaces",
    .short_names = {"ns"},
    .namespaced = false,
    .has_status = true,
    .selectable_fields = {{"status.phase", {kStatusField, v1::NamespaceStatus::kPhaseFieldNumber}}},
    .number = 3,
    .prototype = Prototype<v1::Namespace>,
    .rules = NamespaceRules,
};

const Kind kEvent = {
    .name = "Event",
    .plural = "events",
    .short_names = {"ev"},
    .selectable_fields =
        {
            InvolvedObject("involvedObject.kind", v1::ObjectReference::kKindFieldNumber),
            InvolvedObject("involvedObject.namespace", v1::ObjectReference::kNamespaceFieldNumber),
            InvolvedObject("involvedObject.name", v1::ObjectReference::kNameFieldNumber),
            InvolvedObject("involvedObject.uid", v1::ObjectReference::kUidFieldNumber),
            InvolvedObject("involvedObject.apiVersion",
                           v1::ObjectReference::kApiVersionFieldNumber),
            InvolvedObject("involvedObject.resourceVersion",
                           v1::ObjectReference::kResourceVersionFieldNumber),
            InvolvedObject("involvedObject.fieldPath", v1::ObjectReference::kFieldPathFieldNumber),
            {"reason", {v1::Event::kReasonFieldNumber}},
            {"reportingComponent", {v1::Event::kReportingComponentFieldNumber}},
            {"source", {v1::Event::kSourceFieldNumber, v1::EventSource::kComponentFieldNumber}},
            {"type", {v1::Event::kTypeFieldNumber}},
        },
    .number = 4,
    .prototype = Prototype<v1::Event>,
    .rules = EventRules,
};

const Kind kLease = {
    .name = "Lease",
    .group = "coordination.k8s.io",
    .plural = "leases",
    .number = 5,
    .prototype = Prototype<v1::Lease>,
    .rules = LeaseRules,
};

const Kind kReplicationController = {
    .name = "ReplicationController",
    .plural = "replicationcontrollers",
    .short_names = {"rc"},
    .in_all = true,
    .has_status = true,
    .has_scale = true,
    .selectable_fields = {{"status.replicas",
                           {kStatusField, v1::ReplicationControllerStatus::kReplicasFieldNumber},
                           kInteger}},
    .number = 6,
    .prototype = Prototype<v1::ReplicationController>,
    .rules = ReplicationControllerRules,
};

const Kind kReplicaSet = {
    .name = "ReplicaSet",
    .group = "apps",
    .plural = "replicasets",
    .short_names = {"rs"},
    .in_all = true,
    .has_status = true,
    .has_scale = true,
    .selectable_fields = {{"status.replicas",
                           {kStatusField, v1::ReplicaSetStatus::kReplicasFieldNumber},
                           kInteger}},
    .number = 7,
    .prototype = Prototype<v1::ReplicaSet>,
    .rules = ReplicaSetRules,
};

const Kind kConfigMap = {
    .name = "ConfigMap",
    .plural = "configmaps",
    .short_names = {"cm"},
    .number = 8,
    .prototype = Prototype<v1::ConfigMap>,
    .rules = ConfigMapRules,
};

const Kind kSecret = {
    .name = "Secret",
    .plural = "secrets",
    .selectable_fields = {{"type", {v1::Secret::kTypeFieldNumber}}},
    .number = 9,
    .prototype = Prototype<v1::Secret>,
    .rules = SecretRules,
};

const Kind kServiceAccount = {
    .name = "ServiceAccount",
    .plural = "serviceaccounts",
    .short_names = {"sa"},
    .number = 10,
    .prototype = Prototype<v1::ServiceAccount>,
    .rules = ServiceAccountRules,
};

const Kind kService = {
    .name = "Service",
    .plural = "services",
    .short_names = {"svc"},
    .in_all = true,
    .has_status = true,
    .selectable_fields =
        {
            {"spec.clusterIP", {kSpecField, v1::ServiceSpec::kClusterIpFieldNumber}},
            {"spec.type", {kSpecField, v1::ServiceSpec::kTypeFieldNumber}},
        },
    .number = 11,
    .prototype = Prototype<v1::Service>,
    .rules = ServiceRules,
};

const Kind kEndpointSlice = {
    .name = "EndpointSlice",
    .group = "discovery.k8s.io",
    .plural = "endpointslices",
    .number = 12,
    .prototype = Prototype<v1::EndpointSlice>,
    .rules = EndpointSliceRules,
};

const Kind kPriorityClass = {
    .name = "PriorityClass",
    .group = "scheduling.k8s.io",
    .plural = "priorityclasses",
    .short_names = {"pc"},
    .namespaced = false,
    .number = 13,
    .prototype = Prototype<v1::PriorityClass>,
    .rules = PriorityClassRules,
};

const Kind kPodDisruptionBudget = {
    .name = "PodDisruptionBudget",
    .group = "policy",
    .plural = "poddisruptionbudgets",
    .short_names = {"pdb"},
    .has_status = true,
    .number = 14,
    .prototype = Prototype<v1::PodDisruptionBudget>,
    .rules = PodDisruptionBudgetRules,
};

const Kind kDeployment = {
    .name = "Deployment",
    .group = "apps",
    .plural = "deployments",
    .short_names = {"deploy"},
    .in_all = true,
    .has_status = true,
    .has_scale = true,
    .number = 15,
    .prototype = Prototype<v1::Deployment>,
    .rules = DeploymentRules,
};

const Kind kDaemonSet = {
    .name = "DaemonSet",
    .group = "apps",
    .plural = "daemonsets",
    .short_names = {"ds"},
    .in_all = true,
    .has_status = true,
    .number = 16,
    .prototype = Prototype<v1::DaemonSet>,
    .rules = DaemonSetRules,
};

const Kind kStatefulSet = {
    .name = "StatefulSet",
    .group = "apps",
    .plural = "statefulsets",
    .short_names = {"sts"},
    .in_all = true,
    .has_status = true,
    .has_scale = true,
    .number = 17,
    .prototype = Prototype<v1::StatefulSet>,
    .rules = StatefulSetRules,
};

const Kind kControllerRevision = {
    .name = "ControllerRevision",
    .group = "apps",
    .plural = "controllerrevisions",
    .number = 18,
    .prototype = Prototype<v1::ControllerRevision>,
    .rules = ControllerRevisionRules,
};

const Kind kJob = {
    .name = "Job",
    .group = "batch",
    .plural = "jobs",
    .in_all = true,
    .has_status = true,
    .selectable_fields = {{"status.successful",
                           {kStatusField, v1::JobStatus::kSucceededFieldNumber},
                           kInteger}},
    .number = 19,
    .prototype = Prototype<v1::Job>,
    .rules = JobRules,
};

const Kind kPersistentVolumeClaim = {
    .name = "PersistentVolumeClaim",
    .plural = "persistentvolumeclaims",
    .short_names = {"pvc"},
    .has_status = true,
    .number = 20,
    .prototype = Prototype<v1::PersistentVolumeClaim>,
    .rules = PersistentVolumeClaimRules,
};

}  // namespace kinds

absl::Span<const Kind* const> AllKinds() {
  static constexpr std::array kAll = {
      &kinds::kPod,           &kinds::kNode,
      &kinds::kNamespace,     &kinds::kEvent,
      &kinds::kLease,         &kinds::kReplicationController,
      &kinds::kReplicaSet,    &kinds::kConfigMap,
      &kinds::kSecret,        &kinds::kServiceAccount,
      &kinds::kService,       &kinds::kEndpointSlice,
      &kinds::kPriorityClass, &kinds::kPodDisruptionBudget,
      &kinds::kDeployment,    &kinds::kDaemonSet,
      &kinds::kStatefulSet,   &kinds::kControllerRevision,
      &kinds::kJob,           &kinds::kPersistentVolumeClaim,
  };
  return kAll;
}

std::string Kind::ApiVersion() const { return group.empty() ? "v1" : absl::StrCat(group, "/v1"); }

std::string Kind::Singular() const { return absl::AsciiStrToLower(name); }

std::string Kind::QualifiedPlural() const {
  return absl::StrCat(plural, group.empty() ? "" : ".", group);
}

std::unique_ptr<Message> Kind::NewMessage() const {
  return std::unique_ptr<Message>(prototype().New());
}

const Kind* FindKind(int number) {
  for (const Kind* kind : AllKinds()) {
    if (kind->number == number) return kind;
  }
  return nullptr;
}

const Kind* FindKind(absl::string_view api_version, absl::string_view name) {
  for (const Kind* kind : AllKinds()) {
    if (kind->name == name && kind->ApiVersion() == api_version) return kind;
  }
  return nullptr;
}

const Kind* FindKind(absl::string_view spelling) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(absl::AsciiStrToLower(spelling), absl::MaxSplits('.', 1));
  const auto& [name, group] = parts;
  for (const Kind* kind : AllKinds()) {
    const bool named = name == kind->plural || name == kind->Singular() ||
                       absl::c_linear_search(kind->short_names, name);
    if (named &&
        (group.empty() || group == kind->group || group == absl::StrCat("v1.", kind->group))) {
      return kind;
    }
  }
  return nullptr;
}

const Kind& KindOf(const Message& message) {
  for (const Kind* kind : AllKinds()) {
    if (typeid(kind->prototype()) == typeid(message)) return *kind;
  }
  Die(absl::StrCat(message.GetTypeName(), " is not a kind"));
}

}  // namespace pinnace
