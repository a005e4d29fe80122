#include "services/controller-manager/jobs/job_backoff.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "services/controller-manager/jobs/job_fixture.h"

namespace pinnace::controller_manager::job_test {
namespace {

TEST(JobBackoffTest, CountsEachFailureSinceTheLastSuccessOnce) {
  const struct {
    std::string name;
    std::vector<std::vector<Pod>> syncs;  // The pods that each plan sees.
    int want_wait;                        // In seconds.
  } cases[] = {
      {"no failure", {{Pod("a")}}, 0},
      {"seen until it is counted",
       {{Pod("a").Exited(1)}, {Pod("a").Exited(1)}, {Pod("a").Exited(1).Untracked()}},
       5},
      {"a deleted pod that has gone", {{Pod("a")}, {Pod("a").Deleted()}, {}}, 5},
      {"two that have gone", {{Pod("a").Exited(1, 950)}, {}, {Pod("b").Deleted()}, {}}, 15},
      {"one that the Job stopped", {{Pod("a")}, {Pod("a").Deleted().Untracked()}}, 0},
      {"a success in the same second", {{Pod("a").Exited(1)}, {Pod("b").Exited(0)}}, 0},
      {"a failure in the same second", {{Pod("a").Exited(0)}, {Pod("b").Exited(1)}}, 5},
      {"both in one sync",
       {{Pod("a").Exited(1, 980), Pod("b").Exited(0, 990), Pod("c").Exited(1)}},
       5},
      {"a success that has gone",
       {{Pod("a").Exited(1)}, {Pod("b").Exited(0, 996)}, {Pod("a").Exited(1).Untracked()}},
       0},
      {"counted before a restart", {{Pod("a").Exited(1).Untracked()}, {}}, 5},
  };
  const v1::Job job = MakeJob("completions: 5");
  for (const auto& c : cases) {
    std::optional<FailureStreak> streak;
    for (const std::vector<Pod>& pods : c.syncs) {
      const JobTally tally = JobTally::Of(job, JobCase{.pods = pods}.BuildPods());
      streak = NextFailureStreak(streak ? &*streak : nullptr, tally);
    }
    const absl::Time retry = RetryTimeOfJob(streak.value_or(FailureStreak()));
    EXPECT_EQ(std::max(retry, kNow) - kNow, absl::Seconds(c.want_wait)) << c.name;
  }
}

}  // namespace
}  // namespace pinnace::controller_manager::job_test
