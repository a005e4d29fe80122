#include "services/scheduler/trimming.h"

#include <string>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "pinnace/v1/replication.pb.h"
#include "pinnace/v1/stateful_set.pb.h"
#include "tests/support/builders.h"

namespace pinnace::scheduler {
namespace {

template <typename M>
ObjectPtr ObjectOfText(const std::string& metadata, const std::string& spec) {
  return Object::From(
      test::FromText<M>(absl::StrCat("metadata { name: 'a' ", metadata, "} spec {", spec, "}")));
}

TEST(TrimForSchedulingTest, KeepsWhatIsReadOrWrittenBack) {
  const std::string note = "annotations { key: 'k' value: 'v' } ";
  const std::string all = note + "managed_fields { manager: 'kubectl' }";
  const std::string selector = "selector { match_labels { key: 'app' value: 'web' } } ";
  const std::string workload = selector + "template { spec { node_name: 'n' } }";
  const struct {
    std::string name;
    ObjectPtr given;
    ObjectPtr want;
  } cases[] = {
      {"a pod", ObjectOfText<v1::Pod>(all, "node_name: 'n'"),
       ObjectOfText<v1::Pod>(note, "node_name: 'n'")},
      {"a node", ObjectOfText<v1::Node>(all, "unschedulable: true"),
       ObjectOfText<v1::Node>("", "unschedulable: true")},
      {"a ReplicaSet", ObjectOfText<v1::ReplicaSet>(all, workload),
       ObjectOfText<v1::ReplicaSet>("", selector)},
      {"a StatefulSet", ObjectOfText<v1::StatefulSet>("", workload),
       ObjectOfText<v1::StatefulSet>("", selector)},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(TrimForScheduling(c.given)->bytes(), c.want->bytes());
  }
}

}  // namespace
}  // namespace pinnace::scheduler
