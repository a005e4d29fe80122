#include "services/controller-manager/jobs/job_pods.h"

#include <string>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "services/controller-manager/jobs/job_fixture.h"

namespace pinnace::controller_manager::job_test {
namespace {

TEST(JobPodTest, ItsStateDependsOnThePodReplacementPolicy) {
  using State = JobPod::State;
  const std::string waits = "pod_replacement_policy: 'Failed'";
  const struct {
    std::string name, spec;
    Pod pod;
    State want;
  } cases[] = {
      {"running", "", Pod("a"), State::kActive},
      {"succeeded", "", Pod("a").Exited(0), State::kSucceeded},
      {"succeeded and deleted", "", Pod("a").Exited(0).Deleted(), State::kSucceeded},
      {"failed", waits, Pod("a").Exited(1), State::kFailed},
      {"deleted", "", Pod("a").Deleted(), State::kFailed},
      {"deleted, and waited for", waits, Pod("a").Deleted(), State::kTerminating},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(JobPod::Of(c.pod.Build(), MakeJob(c.spec).spec()).state, c.want);
  }
}

TEST(JobPodTest, TheFirstMatchingRuleOfTheFailurePolicyDecides) {
  const v1::Job job = MakeJob(R"(pod_failure_policy {
      rules { action: "Ignore" on_pod_conditions { type: "DisruptionTarget" } }
      rules { action: "Count" on_exit_codes { container_name: "side" operator: "In" values: 3 } }
      rules { action: "FailJob" on_exit_codes { operator: "NotIn" values: 1 } } })");
  const struct {
    std::string name;
    Pod pod;
    std::string want;
  } cases[] = {
      {"no rule", Pod("a").Exited(1), ""},
      {"a condition",
       Pod("a").Exited(2).With("status { conditions { type: 'DisruptionTarget' status: 'True' } }"),
       "Pod default/a has condition DisruptionTarget matching Ignore rule at index 0"},
      {"another container's code", Pod("a").Exited(3),
       "Container app for pod default/a failed with exit code 3 matching FailJob rule at index 2"},
      {"an init container", Pod("a").Exited(1).With(R"(status { init_container_statuses {
           name: "side" state { terminated { exit_code: 3 } } } })"),
       "Container side for pod default/a failed with exit code 3 matching Count rule at index 1"},
      {"zero is no failure", Pod("a").Exited(0).With("status { phase: 'Failed' }"), ""},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(JobPod::Of(c.pod.Build(), job.spec()).matched_rule, c.want);
  }
}

TEST(JobPodTest, ItEndedWhenTheBestEvidenceSays) {
  const std::string unready_at_950 = R"(status { conditions {
      type: "Ready" status: "False" last_transition_time { seconds: 950 } } })";
  const struct {
    std::string name;
    Pod pod;
    int want;
  } cases[] = {
      {"its containers", Pod("a").Exited(1, 960).With(unready_at_950).Deleted(), 960},
      {"its Ready condition", Pod("a").Unready().With(unready_at_950).Deleted(), 950},
      {"its deletion", Pod("a").Deleted(), 995},
      {"its creation", Pod("a").With("status { phase: 'Failed' }"), 900},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(JobPod::Of(c.pod.Build(), MakeJob("").spec()).ended_at,
              absl::FromUnixSeconds(c.want));
  }
}

TEST(JobPodTest, ANewPodIsToldItsIndexAndItsFailures) {
  const v1::Job job = MakeJob(absl::StrCat(kIndexed, "backoff_limit_per_index: 3"));
  const v1::Pod pod = NewJobPod(job, *Object::From(job), 2, {.counted = 1, .ignored = 4});
  EXPECT_EQ(pod.metadata().generate_name(), "work-2-");
  EXPECT_EQ(pod.spec().hostname(), "work-2");
  EXPECT_EQ(pod.spec().containers(0).env(0).name(), "JOB_COMPLETION_INDEX");

  const JobPod seen = JobPod::Of(Object::From(pod), job.spec());
  EXPECT_TRUE(seen.tracked);
  EXPECT_EQ(seen.index, 2);
  EXPECT_EQ(seen.earlier_failures.counted, 1);
  EXPECT_EQ(seen.earlier_failures.ignored, 4);
}

}  // namespace
}  // namespace pinnace::controller_manager::job_test
