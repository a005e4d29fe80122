#include "services/controller-manager/jobs/job_tally.h"

#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include "services/controller-manager/jobs/job_fixture.h"

namespace pinnace::controller_manager::job_test {
namespace {

// Describes the pods that lose their finalizer, and then the counts in the new status.
std::string DescribeCounting(const JobCase& c) {
  const v1::Job job = MakeJob(c.spec, c.status);
  v1::JobStatus status = job.status();
  WorkloadPlan plan;
  const bool done = PlanCounting(job, JobTally::Of(job, c.BuildPods()), status, plan);
  std::vector<std::string> words;
  for (const WorkloadPlan::Action& action : plan.actions) {
    words.push_back("untrack " + action.write.key.name);
  }
  const v1::UncountedTerminatedPods& noted = status.uncounted_terminated_pods();
  for (const std::string& uid : noted.succeeded()) words.push_back("noted success " + uid);
  for (const std::string& uid : noted.failed()) words.push_back("noted failure " + uid);
  if (status.succeeded() > 0) words.push_back(absl::StrCat(status.succeeded(), " succeeded"));
  if (status.failed() > 0) words.push_back(absl::StrCat(status.failed(), " failed"));
  if (!status.completed_indexes().empty()) {
    words.push_back("completed " + status.completed_indexes());
  }
  if (!status.failed_indexes().empty()) {
    words.push_back("failed indexes " + status.failed_indexes());
  }
  if (done) words.emplace_back("done");
  return absl::StrJoin(words, "; ");
}

TEST(JobTallyTest, CountsEachPodOnce) {
  const std::string noted = "uncounted_terminated_pods { succeeded: 'a' }";
  const std::string indexed = kIndexed;
  const std::string per_index = indexed + "backoff_limit_per_index: 1 ";
  const std::string waits = "pod_replacement_policy: 'Failed'";
  const JobCase cases[] = {
      {"an active pod waits", "", "", {Pod("a")}, ""},
      {"first the uid is noted", "", "", {Pod("a").Exited(0)}, "noted success a"},
      {"then the finalizer goes", "", noted, {Pod("a").Exited(0)}, "untrack a; noted success a"},
      {"then the count rises", "", noted, {Pod("a").Exited(0).Untracked()}, "1 succeeded; done"},
      {"also if the pod is gone", "", noted, {}, "1 succeeded; done"},
      {"a deleted pod has failed", "", "", {Pod("a").Deleted()}, "noted failure a"},
      {"unless it is waited for", waits, "", {Pod("a").Deleted()}, ""},
      {"a noted failure stands",
       "",
       "uncounted_terminated_pods { failed: 'a' }",
       {Pod("a").Deleted().Exited(0)},
       "untrack a; noted failure a"},
      {"an ignored failure", OnExitCode42("Ignore"), "", {Pod("a").Exited(42)}, "untrack a"},
      {"first the index is stored",
       indexed,
       "",
       {Pod("a").Index(1).Exited(0)},
       "1 succeeded; completed 1"},
      {"then its pod is let go",
       indexed,
       "completed_indexes: '1'",
       {Pod("a").Index(1).Exited(0)},
       "untrack a; 1 succeeded; completed 1"},
      {"indexes that the Job has lost",
       indexed,
       "completed_indexes: '1-4' succeeded: 4",
       {Pod("a").Index(5).Exited(1)},
       "untrack a; 2 succeeded; completed 1,2"},
      {"a pod is held for its retry", per_index, "", {Pod("a").Index(0).Exited(1)}, ""},
      {"until that exists",
       per_index,
       "",
       {Pod("a").Index(0).Exited(1), Pod("b").Index(0).EarlierFailures(1)},
       "noted failure a"},
      {"an index fails too often",
       per_index,
       "",
       {Pod("a").Index(0).EarlierFailures(1).Exited(1)},
       "noted failure a; failed indexes 0"},
      {"a rule fails an index",
       per_index + OnExitCode42("FailIndex"),
       "",
       {Pod("a").Index(2).Exited(42)},
       "noted failure a; failed indexes 2"},
      {"a failing Job's active pods fail", waits, kFailureTargetMet, {Pod("a")}, "noted failure a"},
      {"but not their indexes",
       per_index,
       kFailureTargetMet,
       {Pod("a").Index(0).EarlierFailures(1).Deleted()},
       "noted failure a"},
      {"a succeeding Job's do not count", indexed, kSuccessMet, {Pod("a").Index(0)}, "untrack a"},
  };
  for (const JobCase& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(DescribeCounting(c), c.want);
  }
}

}  // namespace
}  // namespace pinnace::controller_manager::job_test
