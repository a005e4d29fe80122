#include "libs/views/node.h"

#include <string>

#include <gtest/gtest.h>

#include "libs/object/encode.h"
#include "tests/support/builders.h"

namespace pinnace {
namespace {

using test::FromText;
using test::ObjectFromText;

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
      {.node = "status { conditions { type: 'DiskPressure' status: 'True' } }",
       .has_condition = false,
       .is_ready = false,
       .takes_pods = false},
      {.node = "status { conditions { type: 'Ready' status: 'Unknown' } }",
       .has_condition = true,
       .is_ready = false,
       .takes_pods = false},
      {.node = ready, .has_condition = true, .is_ready = true, .takes_pods = true},
      {.node = ready + "spec { taints { key: 'node.kubernetes.io/unreachable' } }",
       .has_condition = true,
       .is_ready = true,
       .takes_pods = false},
      {.node = ready + "spec { taints { key: 'gpu' } }",
       .has_condition = true,
       .is_ready = true,
       .takes_pods = true},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.node);
    const ObjectPtr node = ObjectFromText(kinds::kNode, row.node);
    EXPECT_EQ(ReadyConditionOf(*node).has_value(), row.has_condition);
    EXPECT_EQ(IsNodeReady(*node), row.is_ready);
    EXPECT_EQ(TakesPods(*node), row.takes_pods);
  }
}

}  // namespace
}  // namespace pinnace
