// ClusterTest, the fixture that users get, with custom kinds.

#include "tests/support/custom_builders.h"
#include "tools/simulation/cluster_test.h"

namespace pinnace::test {
namespace {

using CustomManifestTest = ClusterTest;

TEST_F(CustomManifestTest, AKindIsUsedWithItsDefinitionOrLater) {
  ASSERT_TRUE(Apply(R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
  - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: first}})"));
  ASSERT_TRUE(Apply("{apiVersion: example.com/v2, kind: Widget, metadata: {name: second}}"));
  EXPECT_EQ(cluster().List(CustomKindNamed("Widget")).size(), 2);
}

}  // namespace
}  // namespace pinnace::test
