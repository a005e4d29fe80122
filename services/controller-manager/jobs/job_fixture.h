#pragma once

#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/catalog/kind_rules.h"
#include "libs/kinds/built_in.h"
#include "services/controller-manager/jobs/job_pods.h"
#include "tests/support/builders.h"

// Jobs and their pods for tests, all of which happen at second 1000.
//
//   MakeJob("completions: 2", "succeeded: 1");
//   JobPodBuilder("a").Index(0).Exited(1);
namespace pinnace::controller_manager::job_test {

inline constexpr absl::Time kNow = absl::FromUnixSeconds(1000);

inline constexpr char kIndexed[] = "completion_mode: 'Indexed' completions: 3 ";
inline constexpr char kFailureTargetMet[] =
    "conditions { type: 'FailureTarget' status: 'True' reason: 'DeadlineExceeded' } ";
inline constexpr char kSuccessMet[] =
    "conditions { type: 'SuccessCriteriaMet' status: 'True' reason: 'SuccessPolicy' } ";

// A podFailurePolicy with one rule, for the exit code 42.
inline std::string OnExitCode42(absl::string_view action) {
  return absl::StrCat("pod_failure_policy { rules { action: '", action,
                      "' on_exit_codes { operator: 'In' values: 42 } } } ");
}

// The Job "work", with its defaults. It started at second 900, unless it is suspended.
inline v1::Job MakeJob(absl::string_view spec, absl::string_view status = {}) {
  auto job = test::FromText<v1::Job>(R"(
      metadata { namespace: "default" name: "work" uid: "work" }
      spec { template { spec { restart_policy: "Never" containers { name: "app" } } } })");
  test::MergeText(spec, *job.mutable_spec());
  BuiltInRulesOf(kinds::kJob).SetDefaults(job);
  if (!job.spec().suspend()) job.mutable_status()->mutable_start_time()->set_seconds(900);
  test::MergeText(status, *job.mutable_status());
  return job;
}

// Builds a pod of the Job "work". Unless changed, the pod is tracked, running and ready. Its uid is
// its name.
class JobPodBuilder {
 public:
  explicit JobPodBuilder(const std::string& name)
      : pod_(test::MakePod(name, {}, R"(
            metadata {
              creation_timestamp { seconds: 900 }
              owner_references { api_version: "batch/v1" kind: "Job" name: "work" uid: "work"
                                 controller: true } }
            spec { node_name: "node-1" }
            status { phase: "Running" conditions { type: "Ready" status: "True" } })")) {
    pod_.mutable_metadata()->set_uid(name);
    pod_.mutable_metadata()->add_finalizers(kJobTrackingFinalizer);
  }

  JobPodBuilder& With(absl::string_view text) {
    test::MergeText(text, pod_);
    return *this;
  }
  JobPodBuilder& Index(int index) { return Annotate("job-completion-index", index); }
  JobPodBuilder& EarlierFailures(int count) { return Annotate("job-index-failure-count", count); }
  JobPodBuilder& IgnoredFailures(int count) {
    return Annotate("job-index-ignored-failure-count", count);
  }
  JobPodBuilder& Untracked() {
    pod_.mutable_metadata()->clear_finalizers();
    return *this;
  }
  // Makes the pod one whose deletion was asked for at second 995.
  JobPodBuilder& Deleted() {
    return With(
        "metadata { deletion_timestamp { seconds: 1025 } deletion_grace_period_seconds: 30 }");
  }
  JobPodBuilder& Unready() {
    pod_.mutable_status()->clear_conditions();
    return *this;
  }
  JobPodBuilder& Exited(int code, int second = 995) {
    pod_.mutable_status()->set_phase(code == 0 ? "Succeeded" : "Failed");
    return Unready().With(absl::StrCat(
        "status { container_statuses { name: 'app' state { terminated { exit_code: ", code,
        " finished_at { seconds: ", second, " } } } } }"));
  }

  ObjectPtr Build() const { return Object::From(pod_); }

 private:
  JobPodBuilder& Annotate(absl::string_view key, int value) {
    auto& annotations = *pod_.mutable_metadata()->mutable_annotations();
    annotations[absl::StrCat("batch.kubernetes.io/", key)] = absl::StrCat(value);
    return *this;
  }

  v1::Pod pod_;
};

using Pod = JobPodBuilder;

// One row of a table: a Job, its pods, and a description of what follows from them.
struct JobCase {
  std::vector<ObjectPtr> BuildPods() const {
    std::vector<ObjectPtr> built;
    built.reserve(pods.size());
    for (const Pod& pod : pods) built.push_back(pod.Build());
    return built;
  }

  std::string name;
  std::string spec;
  std::string status;
  std::vector<Pod> pods;
  std::string want;
};

}  // namespace pinnace::controller_manager::job_test
