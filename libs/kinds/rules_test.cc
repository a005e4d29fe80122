// Tests the rules that a manifest alone cannot show. Creation is covered by tests/verdicts.

#include <string>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include "libs/kinds/built_in.h"
#include "libs/object/encode.h"
#include "pinnace/v1/event.pb.h"
#include "pinnace/v1/lease.pb.h"
#include "pinnace/v1/namespace.pb.h"
#include "tests/support/builders.h"

namespace pinnace {
namespace {

using test::FromText;
using test::MakePod;

std::string Fields(const FieldErrors& errors) {
  return absl::StrJoin(errors.list(), " ",
                       [](std::string* out, const FieldError& error) { out->append(error.field); });
}

// Returns `object` with its defaults, and prepared for creation.
template <typename M>
M Created(M object) {
  BuiltInRulesOf(KindOf(object)).SetDefaults(object);
  BuiltInRulesOf(KindOf(object)).PrepareForCreate(object);
  return object;
}

// Refused(), RefusedUpdate() and RefusedStatus() return the fields that validation refuses,
// separated by spaces.
std::string Refused(const Message& object) {
  FieldErrors errors;
  BuiltInRulesOf(KindOf(object)).Validate(object, errors);
  return Fields(errors);
}

std::string RefusedUpdate(const Message& object, const Message& old) {
  FieldErrors errors;
  BuiltInRulesOf(KindOf(object)).ValidateUpdate(object, old, errors);
  return Fields(errors);
}

std::string RefusedStatus(const Message& object, const Message& old) {
  FieldErrors errors;
  BuiltInRulesOf(KindOf(object)).ValidateStatus(object, old, errors);
  return Fields(errors);
}

std::string RowOf(const Message& object) {
  const KindRules& rules = BuiltInRulesOf(KindOf(object));
  const std::vector<std::string> cells = rules.Cells(object, absl::FromUnixSeconds(100));
  EXPECT_EQ(cells.size(), rules.Columns().size());
  return absl::StrJoin(cells, "|");
}

TEST(PodRulesTest, AnUpdateMayChangeLittle) {
  const struct {
    std::string name, before, after, want;
  } cases[] = {
      {"image", "containers { image: 'a' }", "containers { image: 'b' }", ""},
      {"command", "containers {}", "containers { command: 'sh' }", "spec"},
      {"another container", "", "containers {}", "spec.containers"},
      {"node", "", "node_name: 'a'", "spec"},
      {"shorter deadline", "active_deadline_seconds: 9", "active_deadline_seconds: 5", ""},
      {"no deadline", "active_deadline_seconds: 9", "", "spec.activeDeadlineSeconds"},
      {"toleration added", "", "tolerations { key: 'a' }", ""},
      {"toleration's seconds", "tolerations { key: 'a' }",
       "tolerations { key: 'a' toleration_seconds: 1 }", ""},
      {"toleration removed", "tolerations { key: 'a' }", "", "spec.tolerations"},
      {"gate added", "", "scheduling_gates { name: 'a' }", "spec.schedulingGates[0].name"},
      {"narrowed while gated", "scheduling_gates { name: 'a' }", "node_selector { key: 'a' }", ""},
      {"widened while gated", "scheduling_gates { name: 'a' } node_selector { key: 'a' }", "",
       "spec.nodeSelector"},
      {"narrowed with no gate", "", "node_selector { key: 'a' }", "spec"},
  };
  const auto pod = [](const std::string& spec) {
    return Created(MakePod("web", {}, absl::StrCat("spec {", spec, "}")));
  };
  for (const auto& row : cases) {
    EXPECT_EQ(RefusedUpdate(pod(row.after), pod(row.before)), row.want) << row.name;
  }
}

TEST(PodRulesTest, RefusesWhatOnlyProtobufCanSpell) {
  const struct {
    std::string container, want;
  } cases[] = {
      {"resources { requests { key: 'cpu' value { value: 'lots' } } }",
       "spec.containers[1].resources.requests[cpu]"},
      {"liveness_probe { handler { tcp_socket { port { type: 2 } } } }",
       "spec.containers[1].livenessProbe.tcpSocket.port.type"},
  };
  for (const auto& row : cases) {
    const std::string more =
        absl::StrCat("spec { containers { name: 'b' image: 'b' ", row.container, "} }");
    EXPECT_EQ(Refused(Created(MakePod("web", {}, more))), row.want);
  }
  EXPECT_EQ(RefusedStatus(MakePod("web", {}, "status { start_time { seconds: 999999999999 } }"),
                          MakePod("web")),
            "status.startTime");
}

TEST(PodRulesTest, AContainerThatEndedForGoodStaysEnded) {
  const auto pod = [](const std::string& policy, const std::string& state) {
    return MakePod(
        "web", {},
        absl::StrCat("spec { restart_policy: '", policy,
                     "' } status { container_statuses { name: 'app' state {", state, "} } }"));
  };
  const std::string failed = "terminated { exit_code: 1 }";
  EXPECT_EQ(RefusedStatus(pod("Never", "running {}"), pod("Never", failed)),
            "status.containerStatuses[0].state");
  EXPECT_EQ(RefusedStatus(pod("OnFailure", "running {}"), pod("OnFailure", failed)), "");
}

TEST(PodRulesTest, SumsUpAPodAsKubectlDoes) {
  const struct {
    std::string pod, want;
  } cases[] = {
      {"status { phase: 'Pending' }", "0/1|Pending|0"},
      {"status { phase: 'Failed' reason: 'Evicted' }", "0/1|Evicted|0"},
      {"status { conditions { type: 'PodScheduled' reason: 'SchedulingGated' } }",
       "0/1|SchedulingGated|0"},
      {"status { phase: 'Running' container_statuses { ready: true state { running {} } } }",
       "1/1|Running|0"},
      {"status { container_statuses { restart_count: 2 state { waiting { reason: "
       "'CrashLoopBackOff' } } "
       "last_state { terminated { finished_at { seconds: 90 } } } } }",
       "0/1|CrashLoopBackOff|2 (10s ago)"},
      {"status { container_statuses { state { terminated { signal: 9 } } } }", "0/1|Signal:9|0"},
      {"spec { init_containers {} } status { init_container_statuses { state { running {} } } }",
       "0/1|Init:0/1|0"},
      {"spec { init_containers { name: 's' restart_policy: 'Always' } } status { phase: 'Running' "
       "init_container_statuses { name: 's' started: true ready: true restart_count: 1 } }",
       "1/2|Running|1"},
      {"metadata { deletion_timestamp { seconds: 1 } } status { phase: 'Running' }",
       "0/1|Terminating|0"},
      {"metadata { deletion_timestamp { seconds: 1 } } status { phase: 'Failed' }", "0/1|Failed|0"},
  };
  for (const auto& row : cases) {
    EXPECT_EQ(RowOf(MakePod("web", {}, row.pod)),
              absl::StrCat("web|", row.want, "|<unknown>|<none>|<none>|<none>|<none>"));
  }
}

TEST(NodeRulesTest, ARangeIsSetOnce) {
  const auto node = [](absl::string_view more) { return Created(test::MakeNode("a", {}, more)); };
  const v1::Node first = node("spec { pod_cidr: '10.0.0.0/24' }");
  EXPECT_EQ(RefusedUpdate(first, node("")), "");
  EXPECT_EQ(RefusedUpdate(node("spec { pod_cidr: '10.0.1.0/24' }"), first), "spec.podCIDRs");
}

TEST(NodeRulesTest, ShowsReadinessAndRoles) {
  EXPECT_EQ(
      RowOf(FromText<v1::Node>("metadata { name: 'a' labels { key: 'node-role.kubernetes.io/db' } "
                               "} spec { unschedulable: true } "
                               "status { conditions { type: 'Ready' status: 'Unknown' } }")),
      "a|NotReady,SchedulingDisabled|db|<unknown>||<none>|<none>|<unknown>|<unknown>|<unknown>");
}

TEST(ReplicaSetRulesTest, KeepsItsSelectorAndConsistentCounts) {
  const auto set = [](absl::string_view more) {
    return Created(test::MakeReplicaSet("web", 1, more));
  };
  EXPECT_EQ(RefusedUpdate(set("spec { selector { match_labels { key: 'a' } } }"), set("")),
            "spec.selector");
  EXPECT_TRUE(BuiltInRulesOf(kinds::kReplicaSet).SpecChanged(set("spec { replicas: 2 }"), set("")));
  EXPECT_FALSE(BuiltInRulesOf(kinds::kReplicaSet)
                   .SpecChanged(set("metadata { labels { key: 'a' } }"), set("")));
  EXPECT_EQ(
      RefusedStatus(test::MakeReplicaSet("web", 1, "status { replicas: 1 ready_replicas: 2 }"),
                    set("")),
      "status.readyReplicas");
}

TEST(NamespaceRulesTest, StartsActiveWithItsFinalizerAndLabel) {
  EXPECT_EQ(
      Encode(Created(FromText<v1::Namespace>("metadata { name: 'shop' }"))),
      Encode(FromText<v1::Namespace>(
          "metadata { name: 'shop' labels { key: 'kubernetes.io/metadata.name' value: 'shop' } } "
          "spec { finalizers: 'kubernetes' } status { phase: 'Active' }")));
}

TEST(EventRulesTest, LivesBesideItsObject) {
  auto event = FromText<v1::Event>(
      "metadata { name: 'e' namespace: 'shop' } first_timestamp { seconds: 90 } type: 'Normal' "
      "reason: 'Up' "
      "involved_object { kind: 'Node' name: 'a' } source { component: 'kubelet' host: 'a' }");
  EXPECT_EQ(Refused(event), "involvedObject.namespace");
  event.mutable_metadata()->set_namespace_("default");
  EXPECT_EQ(Refused(event), "");
  EXPECT_EQ(RowOf(event), "10s|Normal|Up|node/a||kubelet, a||10s|1|e");
}

TEST(LeaseRulesTest, LastsAtLeastASecond) {
  EXPECT_EQ(Refused(FromText<v1::Lease>(
                "metadata { name: 'a' namespace: 'b' } spec { lease_duration_seconds: 0 }")),
            "spec.leaseDurationSeconds");
}

}  // namespace
}  // namespace pinnace
