// The rules of a Job and of a PodDisruptionBudget that tests/verdicts does not show.

#include <string>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include "libs/catalog/kind_rules.h"
#include "libs/kinds/built_in.h"
#include "pinnace/v1/disruption_budget.pb.h"
#include "pinnace/v1/job.pb.h"
#include "tests/support/builders.h"

namespace pinnace::job_rules_test {
namespace {

const std::string kIndexed = "completion_mode: 'Indexed' completions: 4 ";

// Spells each error as its field and its type: "spec.parallelism:Invalid".
std::string Causes(const FieldErrors& errors) {
  return absl::StrJoin(errors.list(), " ", [](std::string* out, const FieldError& error) {
    absl::StrAppend(out, error.field, ":", error.reason.substr(sizeof("FieldValue") - 1));
  });
}

v1::Job CreatedJob(const std::string& spec) {
  auto job = test::FromText<v1::Job>(R"(
      metadata { namespace: "default" name: "work" uid: "1" }
      spec { template { spec { restart_policy: "Never" containers { name: "a" image: "a" } } } })");
  test::MergeText(spec, *job.mutable_spec());
  BuiltInRulesOf(kinds::kJob).SetDefaults(job);
  BuiltInRulesOf(kinds::kJob).PrepareForCreate(job);
  return job;
}

std::string Condition(const std::string& type, const std::string& status = "True") {
  return absl::StrCat("conditions { type: '", type, "' status: '", status, "' } ");
}

TEST(JobRulesTest, ItsSpecHasLimits) {
  const std::string huge = "completion_mode: 'Indexed' completions: 200000 parallelism: 20000 ";
  const struct {
    std::string name, spec, want;
  } cases[] = {
      {"huge", huge, ""},
      {"huge, with failed indexes to list",
       huge + "backoff_limit_per_index: 1 max_failed_indexes: 20000",
       "spec.parallelism:Invalid spec.maxFailedIndexes:Invalid"},
      {"no manager", "managed_by: ''", "spec.managedBy:Required"},
      {"a manager that is no path", "managed_by: 'a.b/c d'", "spec.managedBy:Invalid"},
      {"spaces between indexes",
       kIndexed + "success_policy { rules { succeeded_indexes: '0, 2' } }",
       "spec.successPolicy.rules[0].succeededIndexes:Invalid"},
      {"an unknown mode", "completion_mode: 'X' backoff_limit_per_index: 1",
       "spec.completionMode:NotSupported"},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.name);
    FieldErrors errors;
    BuiltInRulesOf(kinds::kJob).Validate(CreatedJob(row.spec), errors);
    EXPECT_EQ(Causes(errors), row.want);
  }
}

TEST(JobRulesTest, ItsGeneratedLabelsMustStayUnlessItsSelectorIsMissingToo) {
  v1::Job job = CreatedJob("");
  job.mutable_spec()->mutable_template_()->mutable_metadata()->mutable_labels()->erase("job-name");
  FieldErrors errors;
  BuiltInRulesOf(kinds::kJob).Validate(job, errors);
  EXPECT_EQ(Causes(errors), "spec.template.metadata.labels[job-name]:Required");

  job.mutable_spec()->clear_selector();
  errors = {};
  BuiltInRulesOf(kinds::kJob).Validate(job, errors);
  EXPECT_EQ(Causes(errors), "spec.selector:Required spec.template.metadata.labels:Invalid");
}

TEST(JobRulesTest, ItsStatusAgreesWithItselfAndWithItsPast) {
  const std::string started = "start_time { seconds: 5 } ";
  const std::string restarted = "start_time { seconds: 6 } ";
  const std::string ended = "completion_time { seconds: 5 } ";
  const std::string complete = Condition("SuccessCriteriaMet") + Condition("Complete");
  const std::string failed = Condition("FailureTarget") + Condition("Failed");
  const std::string per_index = kIndexed + "backoff_limit_per_index: 1";
  const std::string bad_conditions = "status.conditions:Invalid";
  const struct {
    std::string name, spec, before, after, want;
  } cases[] = {
      {"completes", "", "", started + ended + complete, ""},
      {"fails", "", "", started + failed, ""},
      {"fails with no target", "", "", started + Condition("Failed"), bad_conditions},
      {"completes with no criteria", "", "", started + ended + Condition("Complete"),
       bad_conditions},
      {"both outcomes", "", "", Condition("SuccessCriteriaMet") + Condition("FailureTarget"),
       bad_conditions},
      {"an outcome is taken back", "", Condition("FailureTarget"), "", bad_conditions},
      {"never started", "", "", failed, "status.startTime:Required"},
      {"had nothing to start", "suspend: true completions: 0", "", ended + complete, ""},
      {"starts again", "", started, restarted, "status.startTime:Required"},
      {"while suspended", "suspend: true", started, restarted, ""},
      {"as it resumes", "", started + Condition("Suspended"),
       restarted + Condition("Suspended", "False"), ""},
      {"no completion time", "", "", started + complete, "status.completionTime:Required"},
      {"only a completion time", "", "", ended, "status.completionTime:Invalid"},
      {"ends before it starts", "", "", restarted + ended + complete,
       "status.completionTime:Invalid"},
      {"finishes with pods", "", "",
       started + failed + "active: 1 terminating: 1 uncounted_terminated_pods { failed: 'a' }",
       "status.active:Invalid status.terminating:Invalid status.uncountedTerminatedPods:Invalid"},
      {"a pod is noted twice", "", "", "uncounted_terminated_pods { succeeded: 'a' failed: 'a' }",
       "status.uncountedTerminatedPods.failed[0]:Duplicate"},
      {"more ready than active", "", "", "active: 1 ready: 2", "status.ready:Invalid"},
      {"counts fall", "", "succeeded: 1 failed: 1", "",
       "status.failed:Invalid status.succeeded:Invalid"},
      {"as it is scaled down", kIndexed + "parallelism: 4", "succeeded: 1", "", ""},
      {"even if its parallelism has moved on", kIndexed, "succeeded: 1 completed_indexes: '7'", "",
       ""},
      {"indexes that it cannot have", "", "", "completed_indexes: '0' failed_indexes: ''",
       "status.completedIndexes:Invalid status.failedIndexes:Invalid"},
      {"an index too high", per_index, "", "failed_indexes: '4'", "status.failedIndexes:Invalid"},
      {"that was there before", kIndexed, "completed_indexes: '7'", "completed_indexes: '7'", ""},
      {"an index with both outcomes", per_index, "", "completed_indexes: '0-2' failed_indexes: '2'",
       "status.failedIndexes:Invalid"},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.name);
    v1::Job old = CreatedJob(row.spec);
    v1::Job job = old;
    test::MergeText(row.before, *old.mutable_status());
    test::MergeText(row.after, *job.mutable_status());
    FieldErrors errors;
    BuiltInRulesOf(kinds::kJob).ValidateStatus(job, old, errors);
    EXPECT_EQ(Causes(errors), row.want);
  }
}

TEST(BudgetRulesTest, ItsConditionsAreWellFormed) {
  const auto budget = test::FromText<v1::PodDisruptionBudget>(R"(status {
      conditions { type: "A" status: "True" reason: "Good" last_transition_time { seconds: 1 } }
      conditions { type: "A" status: "maybe" reason: "two words" } })");
  FieldErrors errors;
  BuiltInRulesOf(kinds::kPodDisruptionBudget).ValidateStatus(budget, budget, errors);
  EXPECT_EQ(Causes(errors),
            "status.conditions[1].type:Duplicate status.conditions[1].status:NotSupported "
            "status.conditions[1].lastTransitionTime:Required status.conditions[1].reason:Invalid");
}

}  // namespace
}  // namespace pinnace::job_rules_test
