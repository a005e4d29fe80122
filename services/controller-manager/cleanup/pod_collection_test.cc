#include "services/controller-manager/cleanup/pod_collection.h"

#include <optional>
#include <string>
#include <variant>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "tests/support/builders.h"

namespace pinnace::controller_manager::pod_collection_test {
namespace {

std::string Describe(const std::optional<Write>& write) {
  if (!write) return "";
  if (const auto* deletion = std::get_if<Write::Delete>(&write->action)) {
    return absl::StrCat("delete with grace ", deletion->grace_seconds.value_or(-1));
  }
  const auto pod = Object::Parsed<v1::Pod>(std::get<Write::Update>(write->action).bytes);
  std::string text = pod.status().phase();
  for (const v1::PodCondition& condition : pod.status().conditions()) {
    absl::StrAppend(&text, ", ", condition.reason());
  }
  return text;
}

TEST(PodCollectionTest, FailsAndThenDeletesAPodThatNoAgentWillRemove) {
  const std::string bound = "spec { node_name: 'a' } ";
  const std::string ended = "status { phase: 'Failed' } ";
  const auto deleted = [](int grace) {
    return absl::StrCat("metadata { deletion_timestamp { seconds: 1 } ",
                        "deletion_grace_period_seconds: ", grace, " } ");
  };
  const struct {
    std::string name, pod;
    PodCircumstances circumstances;
    std::string want;
  } cases[] = {
      {"running", bound, {}, ""},
      {"unbound", "", {}, ""},
      {"deleted, with a node to stop it", bound + deleted(30), {}, ""},
      {"deleted, with none", deleted(0), {}, "Failed"},
      {"and then only its finalizers remain", deleted(0) + ended, {}, ""},
      {"its node is out of service", bound, {.node_out_of_service = true}, ""},
      {"and it is deleted", bound + deleted(30), {.node_out_of_service = true}, "Failed"},
      {"and then it goes",
       bound + deleted(30) + ended,
       {.node_out_of_service = true},
       "delete with grace 0"},
      {"its node is gone", bound, {.node_gone = true}, "Failed, DeletionByPodGC"},
      {"and it has ended", bound + ended, {.node_gone = true}, "delete with grace 0"},
      {"one ended pod too many", bound + ended, {.surplus = true}, "delete with grace 0"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const ObjectPtr pod = Object::From(test::MakePod("web", {}, c.pod));
    EXPECT_EQ(Describe(PlanCollection(*pod, c.circumstances, absl::FromUnixSeconds(9))), c.want);
  }
}

TEST(PodCollectionTest, EvictedPodsArePushedOutFirstAndThenTheOldest) {
  const struct {
    std::string name;
    int created;
    std::string reason, pushes_out;
  } arrivals[] = {
      {"old", 1, "", ""},
      {"evicted", 3, "Evicted", ""},
      {"new", 2, "", "evicted"},
      {"newer", 4, "", "old"},
  };
  EndedPods ended(2);
  for (const auto& arrival : arrivals) {
    v1::Pod pod = test::MakePod(arrival.name);
    pod.mutable_metadata()->mutable_creation_timestamp()->set_seconds(arrival.created);
    pod.mutable_status()->set_reason(arrival.reason);
    EXPECT_EQ(ended.Add(*Object::From(pod)).value_or(ObjectKey()).name, arrival.pushes_out);
  }
}

}  // namespace
}  // namespace pinnace::controller_manager::pod_collection_test
