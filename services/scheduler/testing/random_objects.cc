#include "services/scheduler/testing/random_objects.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>

#include "libs/object/well_known.h"
#include "pinnace/v1/namespace.pb.h"
#include "tests/support/builders.h"

namespace pinnace::scheduler {
namespace {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;
using test::FromText;
using test::MakeNode;
using test::MakeReplicaSet;
using test::MakeReplicationController;
using test::MergeText;

constexpr char kRequired[] = " required_during_scheduling_ignored_during_execution ";
constexpr char kPreferred[] = " preferred_during_scheduling_ignored_during_execution ";

std::string Amount(absl::string_view field, absl::string_view name, absl::string_view amount) {
  return Substitute(" $0 { key: '$1' value { value: '$2' } }", field, name, amount);
}

std::string Test(absl::string_view field, absl::string_view key, absl::string_view op,
                 absl::string_view values) {
  return Substitute(" $0 { key: '$1' operator: '$2' values: [$3] }", field, key, op,
                    op == "Exists" || op == "DoesNotExist" ? "" : values);
}

}  // namespace

std::string RandomObjects::OneOf(std::initializer_list<const char*> choices) {
  return choices.begin()[Below(choices.size())];
}

std::string RandomObjects::NodeName() { return StrCat("n", Below(nodes_)); }
std::string RandomObjects::NamespaceName() { return OneOf({"one", "one", "one", "two", "three"}); }
std::string RandomObjects::TopologyKey() { return OneOf({kHostnameLabel, kZoneLabel, "rack"}); }

v1::Node RandomObjects::Node(const std::string& name) {
  v1::Node node = MakeNode(name);
  StringMap& labels = *node.mutable_metadata()->mutable_labels();
  if (!OneIn(6)) labels[kZoneLabel] = OneOf({"a", "a", "b", "b", "c", ""});
  if (!OneIn(4)) labels["rack"] = OneOf({"1", "2", "3", "x"});
  if (OneIn(12)) labels[kHostnameLabel] = "shared";
  if (OneIn(12)) labels.erase(kHostnameLabel);
  node.mutable_spec()->set_unschedulable(OneIn(10));
  for (const char* key : {"gpu", "spot"}) {
    if (!OneIn(5)) continue;
    v1::Taint& taint = *node.mutable_spec()->add_taints();
    taint.set_key(key);
    taint.set_effect(OneOf({"NoSchedule", "NoExecute", "PreferNoSchedule", "PreferNoSchedule"}));
  }
  auto& allocatable = *node.mutable_status()->mutable_allocatable();
  allocatable["cpu"].set_value(OneOf({"0", "2", "4", "4", "8", "8"}));
  allocatable["memory"].set_value(OneOf({"2Gi", "8Gi", "15Gi"}));
  allocatable["pods"].set_value(OneOf({"3", "110", "110"}));
  if (OneIn(2)) allocatable["example.com/gpu"].set_value("2");
  for (const auto& [image, mebibytes] : {std::pair("big:latest", 900), {"small:1", 60}}) {
    if (!OneIn(2)) continue;
    v1::ContainerImage& held = *node.mutable_status()->add_images();
    held.add_names(image);
    held.set_size_bytes(int64_t{mebibytes} << (OneIn(4) ? 19 : 20));
  }
  return node;
}

std::string RandomObjects::PodSelector() {
  std::string text;
  if (OneIn(10)) return text;
  const int requirements = OneIn(4) ? 2 : 1;
  for (int i = 0; i < requirements; ++i) {
    const std::string key = OneOf({"app", "app", "tier"});
    const std::string op = OneOf({"In", "In", "In", "NotIn", "Exists", "DoesNotExist"});
    text += Test("match_expressions", key, op, OneOf({"'a'", "'b'", "'a', 'c'"}));
  }
  return text;
}

std::string RandomObjects::NodeTerm() {
  std::string text;
  if (!OneIn(4)) {
    const std::string key = OneOf({"rack", "rack", kZoneLabel, "unknown"});
    const std::string op = OneOf({"In", "NotIn", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"});
    text += Test("match_expressions", key, op, OneOf({"'2'", "'2'", "'a'"}));
  }
  while (OneIn(4)) {
    const std::string op = OneOf({"In", "NotIn"});
    text += Test("match_fields", "metadata.name", op, StrCat("'", NodeName(), "'"));
  }
  return text;
}

std::string RandomObjects::PodTerm() {
  std::string text = StrCat("topology_key: '", TopologyKey(), "'");
  if (!OneIn(15)) StrAppend(&text, " label_selector {", PodSelector(), "}");
  while (OneIn(5)) StrAppend(&text, " namespaces: '", NamespaceName(), "'");
  if (OneIn(3)) {
    const std::string test = Test("match_expressions", "team", OneOf({"In", "NotIn"}), "'x'");
    StrAppend(&text, " namespace_selector {", OneIn(4) ? "" : test, "}");
  }
  return text;
}

std::string RandomObjects::PodTerms() {
  std::string text;
  while (OneIn(5)) StrAppend(&text, kRequired, "{", PodTerm(), "}");
  while (OneIn(4)) {
    StrAppend(&text, kPreferred, "{ weight: ", OneOf({"1", "29", "100"}));
    StrAppend(&text, " pod_affinity_term {", PodTerm(), "} }");
  }
  return text;
}

std::string RandomObjects::Affinity() {
  std::string text = "node_affinity {";
  if (OneIn(4)) {
    StrAppend(&text, kRequired, "{");
    for (int i = Below(2); i >= 0; --i) StrAppend(&text, " node_selector_terms {", NodeTerm(), "}");
    text += "}";
  }
  while (OneIn(4)) {
    StrAppend(&text, kPreferred, "{ weight: ", 1 + Below(100));
    StrAppend(&text, " preference {", NodeTerm(), "} }");
  }
  StrAppend(&text, "} pod_affinity {", PodTerms());
  StrAppend(&text, "} pod_anti_affinity {", PodTerms(), "}");
  return text;
}

std::string RandomObjects::Spread() {
  std::string text = StrCat("topology_key: '", TopologyKey(), "'");
  StrAppend(&text, " max_skew: ", 1 + Below(2));
  StrAppend(&text, " when_unsatisfiable: '", OneOf({"DoNotSchedule", "ScheduleAnyway"}), "'");
  if (!OneIn(15)) StrAppend(&text, " label_selector {", PodSelector(), "}");
  if (OneIn(4)) StrAppend(&text, " min_domains: ", 1 + Below(4));
  if (OneIn(3)) StrAppend(&text, " node_affinity_policy: '", OneOf({"Honor", "Ignore"}), "'");
  if (OneIn(2)) StrAppend(&text, " node_taints_policy: '", OneOf({"Honor", "Ignore"}), "'");
  if (OneIn(4)) text += " match_label_keys: 'tier'";
  return text;
}

std::string RandomObjects::Resources() {
  std::string text;
  if (OneIn(2)) text += Amount("requests", "cpu", OneOf({"0", "250m", "1", "3"}));
  if (OneIn(2)) text += Amount("requests", "memory", OneOf({"0", "300Mi", "3Gi"}));
  return text;
}

v1::Pod RandomObjects::Pod(const std::string& name) {
  std::string spec = StrCat("priority: ", Below(3));
  StrAppend(&spec, " containers { name: 'app' image: '", OneOf({"big", "small:1", "new"}), "'");
  StrAppend(&spec, " resources {", Resources());
  if (OneIn(8)) spec += Amount("requests", "example.com/gpu", "1");
  spec += "}";
  if (OneIn(6)) {
    StrAppend(&spec, " ports { host_port: 80 protocol: '", OneOf({"TCP", "TCP", "UDP"}), "'");
    StrAppend(&spec, " host_ip: '", OneOf({"", "10.0.0.1", "10.0.0.2"}), "' }");
  }
  spec += "}";
  if (OneIn(8)) StrAppend(&spec, " init_containers { name: 'init' resources {", Resources(), "} }");
  if (OneIn(10)) StrAppend(&spec, " resources {", Resources(), "}");
  if (OneIn(10)) StrAppend(&spec, " node_selector { key: 'rack' value: '", 1 + Below(2), "' }");
  while (OneIn(3)) {
    StrAppend(&spec, " tolerations { operator: 'Exists' key: '",
              OneOf({"", "gpu", "spot", kUnschedulableTaint}), "'");
    StrAppend(&spec, " effect: '", OneOf({"", "NoSchedule", "PreferNoSchedule"}), "' }");
  }
  StrAppend(&spec, " affinity {", Affinity(), "}");
  while (OneIn(3)) StrAppend(&spec, " topology_spread_constraints {", Spread(), "}");

  auto pod = FromText<v1::Pod>(StrCat("spec {", spec, "}"));
  pod.mutable_metadata()->set_name(name);
  pod.mutable_metadata()->set_namespace_(NamespaceName());
  Relabel(pod);
  if (OneIn(2)) {
    const ObjectPtr owner = Owner();
    MergeText(
        Substitute("owner_references { api_version: '$0' kind: '$1' name: '$2' controller: true }",
                   owner->kind().ApiVersion(), owner->kind().name, owner->name()),
        *pod.mutable_metadata());
  }
  return pod;
}

void RandomObjects::Relabel(v1::Pod& pod) {
  StringMap& labels = *pod.mutable_metadata()->mutable_labels();
  labels.clear();
  if (!OneIn(6)) labels["app"] = OneOf({"a", "a", "b", "c"});
  if (OneIn(2)) labels["tier"] = OneOf({"a", "b"});
}

ObjectPtr RandomObjects::Namespace() {
  v1::Namespace ns;
  ns.mutable_metadata()->set_name(NamespaceName());
  (*ns.mutable_metadata()->mutable_labels())["team"] = OneOf({"x", "y"});
  return Object::From(ns);
}

ObjectPtr RandomObjects::Owner() {
  const std::string name = OneOf({"a", "b"});
  const std::string more = "metadata { namespace: 'one' }";
  return OneIn(3) ? Object::From(MakeReplicationController(name, 1, more))
                  : Object::From(MakeReplicaSet(name, 1, more));
}

}  // namespace pinnace::scheduler
