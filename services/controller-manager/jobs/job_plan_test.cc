#include "services/controller-manager/jobs/job_plan.h"

#include <string>
#include <variant>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include "services/controller-manager/jobs/job_fixture.h"

namespace pinnace::controller_manager::job_test {
namespace {

WorkloadPlan PlanFor(const v1::Job& job, const std::vector<ObjectPtr>& pods) {
  const ObjectPtr workload = Object::From(job);
  ObjectGroups dependents;
  for (const ObjectPtr& pod : pods) dependents.Add(workload->uid(), pod);
  const ObjectTable nothing;
  const KnownKinds known_kinds;
  const CacheView cache(known_kinds, [&](const Kind&) -> const ObjectTable& { return nothing; });
  return PlanJob({.workload = *workload, .now = kNow, .cache = cache, .dependents = dependents});
}

std::string DescribeNewPod(const std::string& bytes, const v1::JobSpec& spec) {
  const JobPod pod = JobPod::Of(Object::FromBytes(kinds::kPod, bytes), spec);
  std::string text = "create";
  if (pod.index) absl::StrAppend(&text, " ", *pod.index);
  const auto [counted, ignored] = pod.earlier_failures;
  if (counted + ignored > 0) absl::StrAppend(&text, " after ", counted, "+", ignored);
  return text;
}

// Describes the plan's writes. For the status it shows only the conditions that change, and the
// events.
std::string DescribePlan(const v1::Job& job, const WorkloadPlan& plan) {
  std::vector<std::string> words;
  for (const auto& [write, events] : plan.actions) {
    if (const auto* create = std::get_if<Write::Create>(&write.action)) {
      words.push_back(DescribeNewPod(create->bytes, job.spec()));
    } else if (std::holds_alternative<Write::Delete>(write.action)) {
      words.push_back("delete " + write.key.name);
    } else if (const auto* update = std::get_if<Write::Update>(&write.action)) {
      const auto updated = Object::Parsed<v1::Job>(update->bytes);
      const auto& old_conditions = job.status().conditions();
      for (int i = 0; i < updated.status().conditions_size(); ++i) {
        const v1::JobCondition& condition = updated.status().conditions(i);
        if (i < old_conditions.size() && old_conditions[i].status() == condition.status()) continue;
        words.push_back(absl::StrCat(condition.type(), "=", condition.status()));
      }
      for (const WorkloadPlan::Event& event : events) words.push_back("event " + event.reason);
    } else {
      words.push_back("untrack " + write.key.name);
    }
  }
  if (plan.again_after) words.push_back("again in " + absl::FormatDuration(*plan.again_after));
  return absl::StrJoin(words, "; ");
}

void ExpectPlans(const std::vector<JobCase>& cases) {
  for (const JobCase& c : cases) {
    SCOPED_TRACE(c.name);
    const v1::Job job = MakeJob(c.spec, c.status);
    EXPECT_EQ(DescribePlan(job, PlanFor(job, c.BuildPods())), c.want);
  }
}

TEST(JobPlanTest, KeepsAsManyPodsAsItNeeds) {
  const std::string indexed = kIndexed;
  ExpectPlans({
      {"up to its parallelism", "completions: 5 parallelism: 2", "", {}, "create; create"},
      {"up to what is left", "completions: 5 parallelism: 2", "succeeded: 4", {}, "create"},
      {"an unready pod is the first to go",
       "completions: 5",
       "",
       {Pod("a").Unready(), Pod("b")},
       "untrack a; delete a"},
      {"a draining work queue starts none", "parallelism: 3", "succeeded: 1", {Pod("a")}, ""},
      {"and stops none", "parallelism: 1", "succeeded: 1", {Pod("a"), Pod("b")}, ""},
      {"a terminating pod keeps its place",
       "pod_replacement_policy: 'Failed'",
       "",
       {Pod("a").Deleted()},
       ""},
      {"the lowest free indexes",
       indexed + "parallelism: 3",
       "completed_indexes: '0'",
       {Pod("a").Index(1)},
       "create 2"},
      {"a repeated index, and one that is not valid",
       indexed + "parallelism: 3",
       "",
       {Pod("a").Index(0), Pod("b").Index(0).Unready(), Pod("c").Index(3)},
       "untrack c; delete c; untrack b; delete b"},
      {"of equals, the lower index goes",
       indexed,
       "",
       {Pod("a").Index(0), Pod("b").Index(1)},
       "untrack a; delete a"},
      {"managed elsewhere", "managed_by: 'example.com/queue'", "", {}, ""},
      {"managed here", "managed_by: 'kubernetes.io/job-controller'", "", {}, "create"},
  });
}

TEST(JobPlanTest, BacksOffAfterFailures) {
  const std::string per_index = absl::StrCat(kIndexed, "backoff_limit_per_index: 5 ");
  const Pod failed = Pod("a").Exited(1).Untracked();
  ExpectPlans({
      {"one failure", "", "failed: 1", {failed}, "again in 5s"},
      {"two", "", "failed: 2", {failed, Pod("b").Exited(1, 950).Untracked()}, "again in 15s"},
      {"the wait is over", "", "failed: 1", {Pod("a").Exited(1, 990).Untracked()}, "create"},
      {"a success ends it",
       "completions: 2",
       "failed: 1 succeeded: 1",
       {failed, Pod("b").Exited(0, 996).Untracked()},
       "create"},
      {"also after an ignored failure",
       "completions: 2 " + OnExitCode42("Ignore"),
       "succeeded: 1",
       {Pod("a").Exited(42).Untracked(), Pod("b").Exited(0, 996).Untracked()},
       "create"},
      {"an index keeps its place", per_index, "", {Pod("a").Index(0).Exited(1)}, "again in 5s"},
      {"and holds up no other",
       per_index + "parallelism: 2",
       "",
       {Pod("a").Index(0).Exited(1)},
       "create 1; again in 5s"},
      {"ignored failures lengthen the wait",
       per_index,
       "",
       {Pod("a").Index(0).IgnoredFailures(2).Exited(1)},
       "again in 35s"},
      {"the retry inherits the counts",
       per_index + OnExitCode42("Ignore"),
       "",
       {Pod("a").Index(0).EarlierFailures(1).Exited(42, 900)},
       "create 0 after 1+1"},
  });
}

TEST(JobPlanTest, SuspendsAndResumes) {
  const std::string suspended = "conditions { type: 'Suspended' status: 'True' }";
  ExpectPlans({
      {"suspended",
       "suspend: true",
       "",
       {Pod("a")},
       "untrack a; delete a; Suspended=True; event Suspended"},
      {"still suspended", "suspend: true", suspended, {}, ""},
      {"resumed, however long ago it started",
       "active_deadline_seconds: 5",
       suspended,
       {},
       "create; Suspended=False; event Resumed"},
      {"its deadline is awaited", "active_deadline_seconds: 130", "", {Pod("a")}, "again in 30s"},
  });
}

TEST(JobPlanTest, FinishesOnceItsPodsHaveEndedAndBeenCounted) {
  ExpectPlans({
      {"not yet counted", "", "", {Pod("a").Exited(0)}, "SuccessCriteriaMet=True"},
      {"counted",
       "",
       "succeeded: 1",
       {},
       "SuccessCriteriaMet=True; Complete=True; event Completed"},
      {"too many successes",
       "",
       absl::StrCat(kSuccessMet, "succeeded: 2"),
       {},
       "Complete=True; event TooManySucceededPods; event Completed"},
      {"the outcome is stored first",
       "active_deadline_seconds: 1",
       "",
       {Pod("a")},
       "FailureTarget=True"},
      {"then the pods go", "", kFailureTargetMet, {Pod("a")}, "delete a"},
      {"and are waited for", "", kFailureTargetMet, {Pod("a").Deleted().Untracked()}, ""},
      {"until they are gone", "", kFailureTargetMet, {}, "Failed=True; event DeadlineExceeded"},
      {"pods that a success makes needless",
       kIndexed,
       kSuccessMet,
       {Pod("a").Index(1)},
       "untrack a; delete a"},
  });
}

TEST(JobPlanTest, IsDeletedAfterItsTimeToLive) {
  const auto failed_at = [](int second) {
    return absl::StrCat("conditions { type: 'Failed' status: 'True' ",
                        "last_transition_time { seconds: ", second, " } }");
  };
  const std::string a_minute = "ttl_seconds_after_finished: 60 ";
  ExpectPlans({
      {"it has none", "", failed_at(1), {}, ""},
      {"not yet", a_minute, failed_at(990), {}, "again in 50s"},
      {"now", a_minute, failed_at(940), {}, "delete work"},
      {"whoever manages it", a_minute + "managed_by: 'a.b/c'", failed_at(940), {}, "delete work"},
      {"never at once", "ttl_seconds_after_finished: 0", failed_at(1000), {}, "again in 2s"},
      {"no telling when it finished",
       a_minute,
       "conditions { type: 'Failed' status: 'True' }",
       {},
       ""},
  });
}

TEST(JobPlanTest, StartsNoPodIfItsDeadlineIsZero) {
  v1::Job job = MakeJob("active_deadline_seconds: 0");
  job.clear_status();
  EXPECT_EQ(DescribePlan(job, PlanFor(job, {})),
            "FailureTarget=True; Failed=True; event DeadlineExceeded");
}

TEST(JobPlanTest, DoesNotStartWhileItIsBeingDeleted) {
  v1::Job job = MakeJob("active_deadline_seconds: 0");
  job.mutable_status()->clear_start_time();
  job.mutable_metadata()->mutable_deletion_timestamp()->set_seconds(999);
  EXPECT_EQ(DescribePlan(job, PlanFor(job, {})), "");
}

TEST(JobPlanTest, OnlyCountsWhileItIsBeingDeleted) {
  v1::Job job = MakeJob("suspend: true");
  job.mutable_metadata()->mutable_deletion_timestamp()->set_seconds(999);
  EXPECT_EQ(DescribePlan(job, PlanFor(job, {Pod("a").Build()})), "");
}

}  // namespace
}  // namespace pinnace::controller_manager::job_test
