#include "libs/views/pod_spec.h"

#include <string>

#include <gtest/gtest.h>

#include "libs/object/encode.h"
#include "tests/support/builders.h"

namespace pinnace {
namespace {

using test::MakePod;
using test::ObjectFromText;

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
    // Whether the change gives the pod another key of each sort.
    bool spec, tolerations, node_affinity;
  } cases[] = {
      {.change = "node_name: 'a'", .spec = false, .tolerations = false, .node_affinity = false},
      {.change = "tolerations { key: 'a' }",
       .spec = true,
       .tolerations = true,
       .node_affinity = false},
      {.change = "node_selector { key: 'a' }",
       .spec = true,
       .tolerations = false,
       .node_affinity = true},
      {.change = "affinity { node_affinity {} }",
       .spec = true,
       .tolerations = false,
       .node_affinity = true},
      {.change = "affinity { pod_affinity {} }",
       .spec = true,
       .tolerations = false,
       .node_affinity = false},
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

}  // namespace
}  // namespace pinnace
