#include "tools/plan/pod_problems.h"

#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "tests/support/builders.h"

namespace pinnace::plan {
namespace {

// Returns a pod that a custom resource controls. `more` is more of the pod, in text format.
ObjectPtr PodOfFleet(const std::string& name, const std::string& more) {
  return Object::From(test::MakePod(
      name, {{"app", "web"}},
      "metadata { owner_references { api_version: 'example.com/v1' kind: 'Fleet' name: 'web' "
      "uid: 'u' controller: true } } " +
          more));
}

TEST(BrokenTemplatesTest, ATemplateIsBrokenOnlyIfAllItsPodsAre) {
  const std::string on_a = "spec { node_name: 'a' } ";
  const std::string ready =
      on_a + "status { phase: 'Running' conditions { type: 'Ready' status: 'True' } }";
  const std::string unready = on_a + "status { phase: 'Running' }";
  const std::string pending = on_a + "status { phase: 'Pending' }";
  const struct {
    std::string name;
    std::vector<std::string> pods;
    PodProblem want;
  } cases[] = {
      {"no pod", {}, PodProblem::kNone},
      {"one is ready", {unready, ready, unready}, PodProblem::kNone},
      {"all are unready", {unready, unready}, PodProblem::kUnready},
      {"none has started", {pending, pending}, PodProblem::kPending},
      {"one has started", {pending, unready}, PodProblem::kUnready},
      {"with no node", {"status { phase: 'Pending' }"}, PodProblem::kNone},
      {"on a node that is gone",
       {"spec { node_name: 'b' } status { phase: 'Running' }"},
       PodProblem::kNone},
      {"of another image", {unready + "spec { containers { image: 'old' } }"}, PodProblem::kNone},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.name);
    inspect::Dump dump;
    dump.tables[&kinds::kNode].Put(Object::From(test::MakeNode("a")));
    ObjectTable& pods = dump.tables[&kinds::kPod];
    for (const std::string& pod : row.pods) pods.Put(PodOfFleet(absl::StrCat(pods.size()), pod));
    EXPECT_EQ(BrokenTemplates(dump).Of(*PodOfFleet("new", "")), row.want);
  }
}

}  // namespace
}  // namespace pinnace::plan
