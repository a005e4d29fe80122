#include "tools/inspect/explain/observed_mutation.h"

#include <string>

#include <gtest/gtest.h>

#include "libs/codec/object_json.h"
#include "libs/kinds/core/pod_defaults.h"
#include "libs/text/yaml.h"

namespace pinnace::inspect {
namespace {

// Returns a pod with its defaults. `spec` is the members of its spec, in YAML.
v1::Pod DefaultedPod(const std::string& spec) {
  v1::Pod pod;
  EXPECT_TRUE(FromJson(ParseYaml("{" + spec + "}").value().front().value, *pod.mutable_spec()).ok())
      << spec;
  DefaultPod(pod);
  return pod;
}

std::string AppWith(const std::string& cpu, const std::string& others = "") {
  return "containers: [{name: app, resources: {requests: {cpu: " + cpu + "}}}" + others + "]";
}

TEST(ObservedMutationTest, ANewPodGetsWhatTheLastOneGot) {
  const std::string bare = "containers: [{name: app}]";
  const std::string proxy = ", {name: proxy, resources: {requests: {cpu: 2}}}";
  const std::string with_class = bare + ", runtimeClassName: box";
  const std::string by_class =
      ", overhead: {cpu: 1}, nodeSelector: {a: b}, tolerations: [{key: t, operator: Exists}]";
  const std::string anti_affinity =
      ", affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
      "[{topologyKey: host, labelSelector: {matchLabels: {a: b}}}]}}";
  const std::string mesh = ", initContainers: [{name: mesh, restartPolicy: Always}, {name: own}]";
  const std::string own_init = ", initContainers: [{name: own}]";
  const auto on_nodes_with = [&](const std::string& keys) {
    std::string expressions;
    for (const char key : keys) expressions += std::string("{operator: Exists, key: ") + key + "},";
    return bare + ", affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
           "{nodeSelectorTerms: [{matchExpressions: [" + expressions + "]}]}}}";
  };
  const struct {
    std::string name;
    std::string asked;
    std::string admitted;
    std::string next;
    std::string want;
    bool shows_webhook = true;
    bool exact = true;
    int generation = 1;
  } cases[] = {
      {"nothing", AppWith("1"), AppWith("1000m"), AppWith("1"), AppWith("1"),
       /*shows_webhook=*/false},
      {"a container", AppWith("1"), AppWith("1", proxy), AppWith("1"), AppWith("1", proxy)},
      {"to a new template too", AppWith("1"), AppWith("1", proxy), AppWith("3"),
       AppWith("3", proxy)},
      {"a sidecar keeps its place", bare + own_init, bare + mesh, bare + own_init, bare + mesh},
      {"a request", bare, AppWith("2"), bare, AppWith("2")},
      {"a changed request", AppWith("1"), AppWith("2"), AppWith("1"), AppWith("2")},
      {"a new template's own request", bare, AppWith("2"), AppWith("1"), AppWith("1")},
      {"a container that is dropped", AppWith("1", proxy), AppWith("1", proxy), AppWith("1"),
       AppWith("1"), /*shows_webhook=*/false},
      {"a resize", AppWith("1"), AppWith("3"), AppWith("1"), AppWith("1"), /*shows_webhook=*/false,
       /*exact=*/true, /*generation=*/2},
      {"perhaps an older template", AppWith("3"), AppWith("1") + ", tolerations: [{key: t}]",
       AppWith("3"), AppWith("3"), /*shows_webhook=*/false, /*exact=*/false},
      {"a selector", bare, bare + ", nodeSelector: {a: b}", bare, bare + ", nodeSelector: {a: b}"},
      {"a selector, to a template that gains a class", bare, bare + ", nodeSelector: {a: b}",
       with_class, with_class + ", nodeSelector: {a: b}"},
      {"node affinity", bare, on_nodes_with("w"), bare, on_nodes_with("w")},
      {"to a template that gains its own", bare, on_nodes_with("w"), on_nodes_with("a"),
       on_nodes_with("aw")},
      {"or changes its own", on_nodes_with("a"), on_nodes_with("aw"), on_nodes_with("b"),
       on_nodes_with("bw")},
      {"only the template's node affinity", on_nodes_with("a"), on_nodes_with("a"),
       on_nodes_with("b"), on_nodes_with("b"), /*shows_webhook=*/false},
      {"anti-affinity", bare, bare + anti_affinity, bare, bare + anti_affinity},
      {"a scheduler", bare, bare + ", schedulerName: x", bare, bare + ", schedulerName: x"},
      {"what a class gives", with_class, with_class + by_class, with_class, with_class + by_class,
       /*shows_webhook=*/false},
      {"a class that is dropped", with_class, with_class + by_class, bare, bare,
       /*shows_webhook=*/false},
      {"the usual tolerations", bare,
       bare + ", tolerations: [{key: node.kubernetes.io/not-ready, tolerationSeconds: 300}]", bare,
       bare, /*shows_webhook=*/false},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.name);
    v1::PodTemplateSpec pod_template;
    *pod_template.mutable_spec() = DefaultedPod(row.asked).spec();
    v1::Pod running = DefaultedPod(row.admitted);
    running.mutable_metadata()->set_generation(row.generation);
    const ObservedMutation mutation = MutationOf(pod_template, running, row.exact);
    v1::Pod next = DefaultedPod(row.next);
    ReplayMutation(mutation, *next.mutable_spec());
    DefaultPod(next);
    EXPECT_EQ(WriteJson(ToJson(next)), WriteJson(ToJson(DefaultedPod(row.want))));
    EXPECT_EQ(ShowsWebhook(mutation), row.shows_webhook);
  }
}

}  // namespace
}  // namespace pinnace::inspect
