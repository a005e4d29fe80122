#pragma once

#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/codec/object_json.h"
#include "libs/object/conditions.h"
#include "libs/object/well_known.h"
#include "libs/text/yaml.h"
#include "pinnace/v1/event.pb.h"
#include "tests/support/builders.h"
#include "tests/support/status_matchers.h"
#include "tools/simulation/virtual_cluster.h"

namespace pinnace::test {

using Names = std::set<std::string>;

// Adds to a PodSpec the fields given in YAML, as a manifest would state them.
inline void AddToSpec(absl::string_view yaml, v1::PodSpec& spec) {
  const auto documents = ParseYaml(absl::StrCat("{", yaml, "}"));
  ASSERT_THAT(documents, IsOk());
  v1::PodSpec more;
  std::vector<FieldProblem> problems;
  ASSERT_THAT(FromJson(documents->front().value, more, &problems), IsOk());
  ASSERT_TRUE(problems.empty()) << problems.front().ToString();
  if (!more.containers().empty()) spec.clear_containers();
  spec.MergeFrom(more);
}

// Required(), Preferred() and Cpus() return fields for AddToSpec(). `rule` is nodeAffinity,
// podAffinity or podAntiAffinity.
inline std::string Required(absl::string_view rule, absl::string_view terms) {
  std::string value = absl::StrCat("[", terms, "]");
  if (rule == "nodeAffinity") value = absl::StrCat("{nodeSelectorTerms: ", value, "}");
  return absl::Substitute("affinity: {$0: {requiredDuringSchedulingIgnoredDuringExecution: $1}}",
                          rule, value);
}
inline std::string Preferred(absl::string_view rule, absl::string_view term) {
  return absl::Substitute(
      "affinity: {$0: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, $1: $2}]}}",
      rule, rule == "nodeAffinity" ? "preference" : "podAffinityTerm", term);
}
// Returns a pod affinity term or a spread constraint for the pods with the label app=`app`.
inline std::string Term(absl::string_view app, absl::string_view topology_key,
                        absl::string_view more = "") {
  return absl::Substitute("{labelSelector: {matchLabels: {app: $0}}, topologyKey: $1, $2}", app,
                          topology_key, more);
}
inline std::string Cpus(absl::string_view amount) {
  return absl::Substitute(
      "containers: [{name: app, image: app, resources: {requests: {cpu: '$0'}}}]", amount);
}

// A cluster with the nodes node-1, node-2 and so on. Each has 8 CPUs, and they are in zone-a,
// zone-b and zone-c by turns.
class SchedulingScenario : public testing::Test {
 protected:
  explicit SchedulingScenario(int nodes = 3) : cluster_({.nodes = nodes}) {}

  static ObjectKey Key(const std::string& name) { return {kDefaultNamespace, name}; }

  // Each of the writes below must succeed, and returns once the cluster has settled.
  void ExpectOkAndSettle(const WriteResult& result) {
    EXPECT_THAT(result.status, IsOk());
    cluster_.Settle();
  }
  void CreatePod(const std::string& name, absl::string_view spec = "", LabelList labels = {},
                 const std::string& ns = kDefaultNamespace) {
    v1::Pod pod = MakePod(name, labels);
    pod.mutable_metadata()->set_namespace_(ns);
    AddToSpec(spec, *pod.mutable_spec());
    ExpectOkAndSettle(cluster_.Create(pod));
  }
  void CreateReplicas(const std::string& app, int replicas, absl::string_view spec = "") {
    ExpectOkAndSettle(cluster_.Create(ReplicaSetWith(app, replicas, spec)));
  }
  void DeletePod(const std::string& name) {
    ExpectOkAndSettle(cluster_.Delete(kinds::kPod, Key(name)));
  }
  void PatchNode(const std::string& name, const std::string& json) {
    ExpectOkAndSettle(cluster_.Patch(kinds::kNode, {"", name}, json));
  }
  void Label(const Kind& kind, const ObjectKey& key, absl::string_view label,
             absl::string_view value) {
    ExpectOkAndSettle(cluster_.Patch(
        kind, key, absl::Substitute(R"({"metadata": {"labels": {"$0": "$1"}}})", label, value)));
  }

  static v1::ReplicaSet ReplicaSetWith(const std::string& app, int replicas,
                                       absl::string_view spec) {
    v1::ReplicaSet set = MakeReplicaSet(app, replicas);
    AddToSpec(spec, *set.mutable_spec()->mutable_template_()->mutable_spec());
    return set;
  }

  // Returns the pod's node, or an empty string while the pod is pending.
  std::string NodeOf(const std::string& pod) {
    return std::string(cluster_.Find(kinds::kPod, Key(pod))->node_name());
  }
  // Returns how many of the app's pods each node has. Pending pods are counted under "".
  std::map<std::string, int> Placement(absl::string_view app) {
    std::map<std::string, int> counts;
    for (const ObjectPtr& pod : cluster_.List(kinds::kPod, absl::StrCat("app=", app))) {
      ++counts[std::string(pod->node_name())];
    }
    return counts;
  }
  // Returns the nodes on which a pod with these fields can be placed. It finds them with one
  // replica for each node, all of which ask for the same host port.
  Names NodesOpenTo(absl::string_view spec) {
    ++probes_;
    const std::string app = absl::StrCat("probe-", probes_);
    const int node_count = static_cast<int>(cluster_.List(kinds::kNode).size());
    const std::string containers = absl::Substitute(
        "containers: [{name: app, image: app, ports: [{containerPort: 80, hostPort: $0}]}]",
        probes_);
    CreateReplicas(app, node_count, absl::StrCat(containers, ", ", spec));
    Names nodes;
    for (const auto& [node, pods] : Placement(app)) nodes.insert(node);
    nodes.erase("");
    ExpectOkAndSettle(cluster_.Delete(kinds::kReplicaSet, Key(app)));
    return nodes;
  }

  // Returns PendingMessage() without its part about preemption.
  std::string WhyPending(const std::string& name) {
    const std::string message = PendingMessage(name);
    return message.substr(0, message.find(" preemption:"));
  }
  // Returns the message of the pod's Unschedulable condition, or an empty string if it has none.
  std::string PendingMessage(const std::string& name) {
    const auto pod = cluster_.Find(kinds::kPod, Key(name))->As<v1::Pod>();
    const v1::PodCondition* condition = FindCondition(pod.status().conditions(), "PodScheduled");
    const bool unschedulable =
        condition && condition->status() == kFalse && condition->reason() == "Unschedulable";
    return unschedulable ? condition->message() : "";
  }
  // Returns the pod's events with that reason, each as "Type: message".
  std::vector<std::string> Events(absl::string_view pod, absl::string_view reason) {
    std::vector<std::string> found;
    for (const ObjectPtr& object : cluster_.List(kinds::kEvent)) {
      const auto event = object->As<v1::Event>();
      if (event.involved_object().name() != pod || event.reason() != reason) continue;
      found.push_back(absl::StrCat(event.type(), ": ", event.message()));
    }
    return found;
  }

  VirtualCluster cluster_;
  int probes_ = 0;
};

}  // namespace pinnace::test
