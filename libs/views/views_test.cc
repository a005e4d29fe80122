// Holds each read of serialised bytes to what the parsed message says.

#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/object/conditions.h"
#include "libs/object/kind_set.h"
#include "libs/object/times.h"
#include "libs/views/claims.h"
#include "libs/views/events.h"
#include "libs/views/leases.h"
#include "libs/views/metadata.h"
#include "libs/views/node.h"
#include "libs/views/pod_spec.h"
#include "libs/views/pod_status.h"
#include "libs/views/scale.h"
#include "libs/views/workloads.h"
#include "pinnace/v1/objects.h"
#include "tests/support/builders.h"

namespace pinnace {
namespace {

using test::FromText;
using test::MakePod;

ObjectPtr ObjectFromText(const Kind& kind, absl::string_view text) {
  const auto message = kind.NewMessage();
  test::MergeText(text, *message);
  return Object::From(*message);
}

TEST(PodStatusViewTest, ReadsPlainFields) {
  for (const char* text : {"", "status { start_time {} }",
                           "status { phase: 'Failed' reason: 'Evicted' pod_ip: '10.0.0.1' "
                           "nominated_node_name: 'b' start_time { seconds: 7 } }"}) {
    SCOPED_TRACE(text);
    const v1::Pod pod = MakePod("web", {}, text);
    const ObjectPtr object = Object::From(pod);
    EXPECT_EQ(PhaseOf(*object), pod.status().phase());
    EXPECT_EQ(StatusReasonOf(*object), pod.status().reason());
    EXPECT_EQ(PodIpOf(*object), pod.status().pod_ip());
    EXPECT_EQ(NominatedNodeOf(*object), pod.status().nominated_node_name());
    EXPECT_EQ(HasStartTime(*object), pod.status().has_start_time());
    EXPECT_EQ(StartTimeOf(*object).value_or(0), pod.status().start_time().seconds());
  }
}

TEST(PodStatusViewTest, APodIsActiveUntilItEndsOrIsDeleted) {
  const struct {
    std::string pod;
    bool ended, active;
  } cases[] = {
      {"", false, true},
      {"status { phase: 'Running' }", false, true},
      {"status { phase: 'Succeeded' }", true, false},
      {"status { phase: 'Failed' }", true, false},
      {"metadata { deletion_timestamp { seconds: 1 } }", false, false},
  };
  for (const auto& row : cases) {
    const ObjectPtr pod = Object::From(MakePod("web", {}, row.pod));
    EXPECT_EQ(HasEnded(*pod), row.ended) << row.pod;
    EXPECT_EQ(IsPodActive(*pod), row.active) << row.pod;
  }
}

TEST(PodStatusViewTest, ReadsOnlyConditionsThatAreTrue) {
  const struct {
    std::string condition;
    std::optional<int64_t> ready_since;
    std::string disruption;
  } cases[] = {
      {"type: 'Ready' status: 'True' last_transition_time { seconds: 9 }", 9, ""},
      {"type: 'Ready' status: 'True'", 0, ""},
      {"type: 'Ready' status: 'False' last_transition_time { seconds: 9 }", std::nullopt, ""},
      {"type: 'DisruptionTarget' status: 'True' reason: 'Drain'", std::nullopt, "Drain"},
      {"type: 'DisruptionTarget' status: 'False' reason: 'Drain'", std::nullopt, ""},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.condition);
    v1::Pod pod = MakePod("web", {}, "status { conditions { type: 'Other' status: 'True' } }");
    test::MergeText(row.condition, *pod.mutable_status()->add_conditions());
    const ObjectPtr object = Object::From(pod);
    EXPECT_EQ(IsPodReady(*object), IsConditionTrue(pod.status().conditions(), kReadyCondition));
    EXPECT_EQ(ReadySinceOf(*object), row.ready_since);
    EXPECT_EQ(DisruptionReasonOf(*object), row.disruption);
  }
}

TEST(PodStatusViewTest, CountsTheRestartsOfContainersAndSidecarsApart) {
  const MostRestarts most = MostRestartsOf(*ObjectFromText(kinds::kPod, R"(
      spec { init_containers { name: 'setup' }
             init_containers { name: 'proxy' restart_policy: 'Always' } }
      status { container_statuses { restart_count: 4 } container_statuses { restart_count: 1 }
               init_container_statuses { name: 'setup' restart_count: 9 }
               init_container_statuses { name: 'proxy' restart_count: 2 } })"));
  EXPECT_EQ(most.of_container, 4);
  EXPECT_EQ(most.of_sidecar, 2);
}

TEST(PodSpecViewTest, ReadsPlainFields) {
  for (const char* text : {"", R"(spec {
      hostname: 'h' subdomain: 's' priority_class_name: 'p' affinity { node_affinity {} }
      tolerations { key: 'a' } tolerations { key: 'b' } })"}) {
    SCOPED_TRACE(text);
    const v1::Pod pod = MakePod("web", {}, text);
    const ObjectPtr object = Object::From(pod);
    EXPECT_EQ(HostnameOf(*object), pod.spec().hostname());
    EXPECT_EQ(SubdomainOf(*object), pod.spec().subdomain());
    EXPECT_EQ(PriorityClassNameOf(*object), pod.spec().priority_class_name());
    EXPECT_EQ(Encode(AffinityOfPod(*object)), Encode(pod.spec().affinity()));
    v1::PodSpec rebuilt = pod.spec();
    *rebuilt.mutable_tolerations() = TolerationsOf(*object);
    EXPECT_EQ(Encode(rebuilt), Encode(pod.spec()));
  }
}

TEST(PodSpecViewTest, FindsANamedPortInContainersBeforeSidecars) {
  const ObjectPtr pod = ObjectFromText(kinds::kPod, R"(spec {
      init_containers { name: 'setup' ports { name: 'init' protocol: 'TCP' container_port: 1 } }
      init_containers { name: 'proxy' restart_policy: 'Always'
                        ports { name: 'http' protocol: 'TCP' container_port: 2 }
                        ports { name: 'admin' protocol: 'TCP' container_port: 3 } }
      containers { name: 'app' ports { name: 'http' protocol: 'TCP' container_port: 4 } } })");
  const struct {
    std::string name, protocol;
    int want;
  } cases[] = {{"http", "TCP", 4}, {"admin", "TCP", 3}, {"http", "UDP", 0}, {"init", "TCP", 0}};
  for (const auto& row : cases) {
    EXPECT_EQ(NamedPortOf(*pod, row.name, row.protocol), row.want) << row.name;
  }
  EXPECT_TRUE(HasSidecarNamed(*pod, "proxy"));
  EXPECT_FALSE(HasSidecarNamed(*pod, "setup"));
  EXPECT_FALSE(HasSidecarNamed(*pod, "app"));
}

TEST(PodSpecViewTest, AKeyChangesOnlyWithItsPartOfTheSpec) {
  const struct {
    std::string change;
    bool spec, tolerations, node_affinity;
  } cases[] = {
      {"node_name: 'a'", false, false, false},
      {"tolerations { key: 'a' }", true, true, false},
      {"node_selector { key: 'a' }", true, false, true},
      {"affinity { node_affinity {} }", true, false, true},
      {"affinity { pod_affinity {} }", true, false, false},
  };
  const ObjectPtr plain = Object::From(MakePod("web"));
  for (const auto& row : cases) {
    SCOPED_TRACE(row.change);
    const ObjectPtr pod = Object::From(MakePod("other", {}, "spec {" + row.change + "}"));
    EXPECT_EQ(SpecKeyIgnoringNode(*pod) != SpecKeyIgnoringNode(*plain), row.spec);
    EXPECT_EQ(TolerationsKey(*pod) != TolerationsKey(*plain), row.tolerations);
    EXPECT_EQ(NodeAffinityKey(*pod) != NodeAffinityKey(*plain), row.node_affinity);
  }
}

TEST(NodeViewTest, ReadsAndDropsFields) {
  for (const char* text : {"status { phase: 'Running' }", R"(spec { pod_cidr: '10.244.1.0/24' }
      status { node_info { kubelet_version: 'v1' } images { names: 'a' } images { names: 'b' }
               allocatable { key: 'cpu' value { value: '1' } }
               daemon_endpoints { kubelet_endpoint { port: 10250 } } })"}) {
    SCOPED_TRACE(text);
    auto node = FromText<v1::Node>(text);
    const ObjectPtr object = Object::From(node);
    EXPECT_EQ(PodCidrOf(*object), node.spec().pod_cidr());
    EXPECT_EQ(KubeletVersionOf(*object), node.status().node_info().kubelet_version());
    EXPECT_EQ(KubeletPortOf(*object), node.status().daemon_endpoints().kubelet_endpoint().port());

    v1::NodeStatus allocatable;
    *allocatable.mutable_allocatable() = node.status().allocatable();
    EXPECT_EQ(OnlyAllocatableOf(*object), Encode(allocatable));
    v1::NodeStatus images;
    *images.mutable_images() = node.status().images();
    EXPECT_EQ(OnlyImagesOf(*object), Encode(images));

    node.mutable_status()->clear_images();
    node.mutable_status()->clear_node_info();
    EXPECT_EQ(WithoutImagesAndNodeInfo(*object)->bytes(), Encode(node));
  }
}

TEST(NodeViewTest, ANodeTakesPodsOnceItIsReadyAndUntainted) {
  const std::string ready = "status { conditions { type: 'Ready' status: 'True' } }";
  const struct {
    std::string node;
    bool has_condition, is_ready, takes_pods;
  } cases[] = {
      {"status { conditions { type: 'DiskPressure' status: 'True' } }", false, false, false},
      {"status { conditions { type: 'Ready' status: 'Unknown' } }", true, false, false},
      {ready, true, true, true},
      {ready + "spec { taints { key: 'node.kubernetes.io/unreachable' } }", true, true, false},
      {ready + "spec { taints { key: 'gpu' } }", true, true, true},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.node);
    const ObjectPtr node = ObjectFromText(kinds::kNode, row.node);
    EXPECT_EQ(ReadyConditionOf(*node).has_value(), row.has_condition);
    EXPECT_EQ(IsNodeReady(*node), row.is_ready);
    EXPECT_EQ(TakesPods(*node), row.takes_pods);
  }
}

TEST(ScaleViewTest, ReadsAndSetsTheReplicasOfEachScalableKind) {
  for (const Kind* kind : BuiltInKinds()) {
    if (!IsScalable(*kind)) continue;
    SCOPED_TRACE(kind->QualifiedPlural());
    const ObjectPtr object = ObjectFromText(*kind, "spec { replicas: 3 } status { replicas: 2 }");
    EXPECT_EQ(ReplicasOf(*object), 3);
    EXPECT_EQ(CurrentReplicasOf(*object), 2);
    const auto scaled = object->ToMessage();
    SetReplicas(*scaled, 0);
    EXPECT_EQ(Encode(*scaled),
              ObjectFromText(*kind, "spec { replicas: 0 } status { replicas: 2 }")->bytes());
  }
}

TEST(WorkloadViewTest, ReadsTheSelectorAndTemplateOfEachWorkload) {
  const std::string template_text = "metadata { name: 't' } spec { hostname: 'h' }";
  const auto pod_template = FromText<v1::PodTemplateSpec>(template_text);
  int workloads = 0;
  for (const Kind* kind : BuiltInKinds()) {
    if (!IsWorkload(*kind)) continue;
    SCOPED_TRACE(kind->QualifiedPlural());
    ++workloads;
    const std::string selector = kind == &kinds::kReplicationController
                                     ? "selector { key: 'app' value: 'web' }"
                                     : "selector { match_labels { key: 'app' value: 'web' } }";
    const ObjectPtr workload =
        ObjectFromText(*kind, "spec {" + selector + " template {" + template_text + "} }");
    EXPECT_EQ(SelectorOf(*workload).ToString(), "app=web");
    EXPECT_EQ(TemplateOf(*workload), Encode(pod_template));
    EXPECT_EQ(WithoutTemplate(*workload),
              ObjectFromText(*kind, "spec {" + selector + "}")->bytes());
  }
  EXPECT_EQ(workloads, 6);

  const std::string bytes = Encode(pod_template);
  EXPECT_EQ(MetadataInTemplate(bytes).name(), "t");
  EXPECT_EQ(PodSpecInTemplate(bytes), Encode(pod_template.spec()));
  EXPECT_EQ(PodFromTemplate(FromText<v1::ObjectMeta>("name: 'web'"), bytes),
            Encode(FromText<v1::Pod>("metadata { name: 'web' } spec { hostname: 'h' }")));
}

TEST(WorkloadViewTest, ReadsTheFieldsOfParticularKinds) {
  for (const Kind* kind : {&kinds::kReplicaSet, &kinds::kReplicationController}) {
    EXPECT_EQ(MinReadyTimeOf(*ObjectFromText(*kind, "spec { min_ready_seconds: 5 }")),
              absl::Seconds(5));
  }
  const ObjectPtr set = ObjectFromText(kinds::kDaemonSet, "status { desired_number_scheduled: 4 }");
  EXPECT_EQ(DesiredNumberScheduledOf(*set), 4);
  EXPECT_EQ(ManagedByOf(*ObjectFromText(kinds::kJob, "spec { managed_by: 'a/b' }")), "a/b");
  const auto revision = FromText<v1::ControllerRevision>("revision: 7 data { raw: '{}' }");
  EXPECT_EQ(RevisionNumberOf(*Object::From(revision)), 7);
  EXPECT_EQ(RevisionDataOf(*Object::From(revision)), Encode(revision.data()));
}

TEST(EventViewTest, ReadsTheInvolvedObjectAndTheTimes) {
  for (const char* text : {"",
                           "involved_object { uid: 'u' } last_timestamp { seconds: 5 } "
                           "series { last_observed_time { seconds: 6 nanos: 7000 } }"}) {
    SCOPED_TRACE(text);
    const auto event = FromText<v1::Event>(text);
    const ObjectPtr object = Object::From(event);
    EXPECT_EQ(InvolvedUidOf(*object), event.involved_object().uid());
    EXPECT_EQ(LastTimestampOf(*object), FromTimestamp(event.last_timestamp()));
    EXPECT_EQ(LastObservedTimeOf(*object), FromTimestamp(event.series().last_observed_time()));
  }
}

TEST(LeaseViewTest, SetsTheRenewTime) {
  const absl::Time now = absl::FromUnixMicros(5'000'007);
  for (const char* text : {"", "spec { holder_identity: 'a' lease_transitions: 2 }",
                           "spec { renew_time { seconds: 1 } lease_transitions: 2 }"}) {
    auto lease = FromText<v1::Lease>(text);
    const std::string renewed = WithRenewTime(Encode(lease), now);
    *lease.mutable_spec()->mutable_renew_time() = ToMicroTimestamp(now);
    EXPECT_EQ(renewed, Encode(lease)) << text;
  }
}

TEST(MetadataViewTest, ReadsAndReplacesFields) {
  for (const char* text :
       {"", "metadata { resource_version: '3' deletion_grace_period_seconds: 30 }"}) {
    SCOPED_TRACE(text);
    v1::Pod pod = MakePod("web", {{"app", "web"}}, text);
    const ObjectPtr object = Object::From(pod);
    EXPECT_EQ(DeletionGraceSecondsOf(*object), pod.metadata().deletion_grace_period_seconds());
    pod.mutable_metadata()->set_resource_version("42");
    EXPECT_EQ(WithResourceVersion(object->bytes(), 42), Encode(pod));
    pod.mutable_metadata()->clear_labels();
    EXPECT_EQ(WithMetadata(*object, pod.metadata()), Encode(pod));
  }
}

TEST(ClaimViewTest, ReadsAPodsClaimsAndAClaimsPhase) {
  const ObjectPtr pod = ObjectFromText(kinds::kPod, R"(spec {
      volumes { volume_source { persistent_volume_claim { claim_name: 'a' } } }
      volumes { volume_source { empty_dir {} } }
      volumes { volume_source { persistent_volume_claim { claim_name: 'b' } } } })");
  EXPECT_THAT(ClaimsOf(*pod), testing::ElementsAre("a", "b"));
  const Kind& claims = kinds::kPersistentVolumeClaim;
  EXPECT_TRUE(IsClaimBound(*ObjectFromText(claims, "status { phase: 'Bound' }")));
  EXPECT_FALSE(IsClaimBound(*ObjectFromText(claims, "status { phase: 'Pending' }")));
}

}  // namespace
}  // namespace pinnace
