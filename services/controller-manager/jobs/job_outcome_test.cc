#include "services/controller-manager/jobs/job_outcome.h"

#include <optional>
#include <string>

#include <gtest/gtest.h>

#include "services/controller-manager/jobs/job_fixture.h"

namespace pinnace::controller_manager::job_test {
namespace {

TEST(JobOutcomeTest, TheFirstCauseDecides) {
  const std::string indexed = kIndexed;
  const std::string per_index = indexed + "backoff_limit_per_index: 0 ";
  const std::string on_failure =
      "backoff_limit: 2 template { spec { restart_policy: 'OnFailure' } }";
  const std::string restarted = "status { container_statuses { restart_count: 1 } }";
  const JobCase cases[] = {
      {"still running", "", "", {Pod("a")}, ""},
      {"enough successes",
       "completions: 2",
       "succeeded: 1",
       {Pod("a").Exited(0)},
       "CompletionsReached"},
      {"enough successes, and a pod too many",
       "completions: 1",
       "succeeded: 1",
       {Pod("a")},
       "CompletionsReached"},
      {"nothing to do", "completions: 0 suspend: true", "", {}, "CompletionsReached"},
      {"a work queue waits for its pods", "parallelism: 2", "succeeded: 1", {Pod("a")}, ""},
      {"a suspended work queue does not",
       "parallelism: 2 suspend: true",
       "succeeded: 1",
       {Pod("a")},
       "CompletionsReached"},
      {"at the backoff limit", "backoff_limit: 1", "failed: 1", {}, ""},
      {"past it", "backoff_limit: 1", "failed: 1", {Pod("a").Exited(1)}, "BackoffLimitExceeded"},
      {"an ignored failure",
       "backoff_limit: 0 " + OnExitCode42("Ignore"),
       "",
       {Pod("a").Exited(42)},
       ""},
      {"few restarts", on_failure, "", {Pod("a").With(restarted)}, ""},
      {"restarts add up",
       on_failure,
       "",
       {Pod("a").With(restarted), Pod("b").With(restarted)},
       "BackoffLimitExceeded"},
      {"a rule comes before the limit",
       "backoff_limit: 0 " + OnExitCode42("FailJob"),
       "",
       {Pod("a").Exited(42)},
       "PodFailurePolicy"},
      {"before the deadline", "active_deadline_seconds: 101", "", {}, ""},
      {"the deadline comes before success",
       "active_deadline_seconds: 100",
       "succeeded: 1",
       {},
       "DeadlineExceeded"},
      {"no deadline while suspended",
       "active_deadline_seconds: 1 suspend: true",
       "start_time { seconds: 900 }",
       {},
       ""},
      {"a failed index, with others to run", per_index, "failed_indexes: '0'", {}, ""},
      {"a failed index, with none",
       per_index,
       "failed_indexes: '0' completed_indexes: '1,2'",
       {},
       "FailedIndexes"},
      {"too many failed indexes",
       per_index + "max_failed_indexes: 1",
       "failed_indexes: '0'",
       {Pod("a").Index(1).Exited(1)},
       "MaxFailedIndexesExceeded"},
      {"the leader succeeded",
       indexed + "success_policy { rules { succeeded_indexes: '0' } }",
       "completed_indexes: '0'",
       {},
       "SuccessPolicy"},
      {"another index succeeded",
       indexed + "success_policy { rules { succeeded_indexes: '0' } }",
       "completed_indexes: '1'",
       {},
       ""},
      {"enough of some indexes",
       indexed + "success_policy { rules { succeeded_indexes: '0,1' succeeded_count: 1 } }",
       "completed_indexes: '1'",
       {},
       "SuccessPolicy"},
      {"a count of 0 needs some success",
       indexed + "success_policy { rules { succeeded_count: 0 } }",
       "",
       {},
       ""},
      {"what is declared stands",
       "backoff_limit: 0",
       kSuccessMet,
       {Pod("a").Exited(1)},
       "SuccessPolicy"},
  };
  for (const JobCase& c : cases) {
    SCOPED_TRACE(c.name);
    const v1::Job job = MakeJob(c.spec, c.status);
    const std::optional<JobOutcome> outcome =
        OutcomeOf(job, JobTally::Of(job, c.BuildPods()), kNow);
    EXPECT_EQ(outcome ? outcome->reason : "", c.want);
    EXPECT_EQ(outcome && outcome->success,
              c.want == "CompletionsReached" || c.want == "SuccessPolicy");
  }
}

}  // namespace
}  // namespace pinnace::controller_manager::job_test
