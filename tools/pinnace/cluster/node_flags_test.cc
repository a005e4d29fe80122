#include "tools/pinnace/cluster/node_flags.h"

#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/status_matchers.h"

namespace pinnace::cli {
namespace {

using ::pinnace::test::FailsWith;
using ::pinnace::test::IsOk;

TEST(NodeFlagsTest, ReadsKubectlSpellings) {
  const absl::StatusOr<v1::Node> node = NodeFromFlags(
      {.cpu = "0.5", .labels = {"a=1,b=", "c=3"}, .taints = {"gpu=yes:NoSchedule", "x:NoExecute"}});
  ASSERT_THAT(node, IsOk());
  EXPECT_EQ(node->status().capacity().at("cpu").value(), "500m");
  EXPECT_EQ(node->metadata().labels().size(), 3);
  ASSERT_EQ(node->spec().taints_size(), 2);
  EXPECT_EQ(node->spec().taints(0).ShortDebugString(),
            R"(key: "gpu" value: "yes" effect: "NoSchedule")");
  EXPECT_EQ(node->spec().taints(1).effect(), "NoExecute");
}

TEST(NodeFlagsTest, NamesTheFlagThatIsWrong) {
  const struct {
    NodeFlags flags;
    std::string want;
  } cases[] = {
      {{.cpu = "many"}, "--cpu \"many\""},
      {{.memory = "-1Gi"}, "--memory"},
      {{.labels = {"ssd"}}, "expected KEY=VALUE"},
      {{.taints = {"gpu=true"}}, "expected KEY[=VALUE]:EFFECT"},
      {{.taints = {"node.kubernetes.io/unreachable:NoExecute"}}, "node stop"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT(NodeFromFlags(c.flags), FailsWith(absl::StatusCode::kInvalidArgument, c.want));
  }
}

}  // namespace
}  // namespace pinnace::cli
