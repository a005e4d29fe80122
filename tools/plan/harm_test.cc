#include "tools/plan/harm.h"

#include <string>

#include <gtest/gtest.h>

#include "pinnace/v1/job.pb.h"
#include "tests/support/builders.h"

namespace pinnace::plan {
namespace {

TEST(WhyHarmedTest, ByItsReadyPods) {
  const inspect::WorkloadName web{.name = "web", .kind = "deployment"};
  const inspect::WorkloadName job{.name = "report", .kind = "job"};
  const struct {
    std::string name;
    Harm counts;  // The pods that are ready before, at the loss and after, and those wanted.
    std::string want;
  } cases[] = {
      {"recovers", {web, 3, 2, 3, 3}, ""},
      {"short", {web, 3, 2, 2, 3}, "is left with 2 of 3 ready: no room"},
      {"was short already", {web, 2, 1, 2, 3}, ""},
      {"scaled down", {web, 3, 3, 1, 1}, ""},
      {"loses all at once", {web, 1, 0, 1, 1}, "has no pod ready until they are replaced"},
      {"a Job pauses", {job, 1, 0, 1, 1}, ""},
      {"a Job does not go on", {job, 1, 0, 0, 1}, "is left with 0 of 1 ready: no room"},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.name);
    EXPECT_EQ(WhyHarmed(row.counts, "no room"), row.want);
  }
}

TEST(WhyJobFailsTest, OnlyWhenItIsNews) {
  const std::string failing =
      "conditions { type: 'FailureTarget' status: 'True' reason: 'R' message: 'M' } ";
  const struct {
    std::string before;
    std::string after;
    std::string want;
  } cases[] = {
      {"", "failed: 1", ""},
      {"", failing, "fails: R: M"},
      {failing, failing + "conditions { type: 'Failed' status: 'True' }", ""},
      {"", "failed_indexes: '2'", "gives up the indexes 2, and so fails when the others end"},
      {"failed_indexes: '2'", "failed_indexes: '2' failed: 1", ""},
  };
  const auto job = [](const std::string& status) {
    return Object::From(test::FromText<v1::Job>("status { " + status + " }"));
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.after);
    EXPECT_EQ(WhyJobFails(*job(row.before), *job(row.after)).value_or(""), row.want);
  }
}

}  // namespace
}  // namespace pinnace::plan
