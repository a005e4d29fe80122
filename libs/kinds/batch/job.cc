#include <algorithm>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/catalog/kind_version.h"
#include "libs/kinds/batch/job_policy_validation.h"
#include "libs/kinds/batch/job_status_validation.h"
#include "libs/kinds/common/subresources.h"
#include "libs/kinds/core/pod_validation.h"
#include "libs/kinds/core/workload_rules.h"
#include "libs/object/conditions.h"
#include "libs/object/equality.h"
#include "libs/object/names.h"
#include "libs/views/jobs.h"
#include "pinnace/v1/job.pb.h"

namespace pinnace {
namespace {

// These keep the lists of indexes in a Job's status within the size of an object. Beyond the first
// number of completions, the second is the limit of parallelism and maxFailedIndexes.
constexpr int kMostIndexedPods = 100'000;
constexpr int kMostPodsOfHugeJob = 10'000;

// What every pod of a Job is labelled with, unless its selector is manual.
std::vector<std::pair<std::string, std::string>> GeneratedLabels(const v1::ObjectMeta& job) {
  return {{"job-name", job.name()},
          {"batch.kubernetes.io/job-name", job.name()},
          {"controller-uid", job.uid()},
          {kJobUidLabel, job.uid()}};
}

void ValidateJobSelector(const v1::Job& job, FieldErrors& errors) {
  const FieldPath path("spec.selector");
  const v1::JobSpec& spec = job.spec();
  ValidateLabelSelector(spec.selector(), path, errors);
  const absl::StatusOr<Selector> selector = Selector::From(spec.selector());
  if (!spec.has_selector()) {
    errors.Required(path, "give one, or leave out manualSelector");
    errors.Invalid(FieldPath("spec.template.metadata.labels"),
                   "there is no selector to match them");
  } else if (selector.ok()) {
    ValidateSelects(*selector, spec.template_(), errors);
  }
  if (spec.manual_selector() || !spec.has_selector() || !selector.ok()) return;
  StringMap generated;
  const Labels stated(spec.template_().metadata().labels());
  const FieldPath labels("spec.template.metadata.labels");
  for (const auto& [key, value] : GeneratedLabels(job.metadata())) {
    generated[key] = value;
    if (!stated.Find(key)) {
      errors.Required(labels.Key(key), "is set by the cluster, and must stay");
    } else if (stated.Find(key) != value) {
      errors.Invalid(labels.Key(key), "is set by the cluster; leave it out");
    }
  }
  if (!selector->Matches(Labels(generated))) {
    errors.Invalid(path, "is made by the cluster; leave it out, or set manualSelector");
  }
}

bool IsHuge(const v1::JobSpec& spec) {
  return IsIndexed(spec) && spec.completions() > kMostIndexedPods;
}

void ValidateHugeJob(const v1::JobSpec& spec, FieldErrors& errors) {
  const FieldPath path("spec");
  if (!spec.has_max_failed_indexes()) {
    errors.Required(path.Child("maxFailedIndexes"), "so many completions need it");
  }
  for (const auto& [field, count] : {std::pair("parallelism", spec.parallelism()),
                                     {"maxFailedIndexes", spec.max_failed_indexes()}}) {
    if (count <= kMostPodsOfHugeJob) continue;
    errors.Invalid(path.Child(field), count,
                   absl::StrCat("must be at most ", kMostPodsOfHugeJob,
                                " with backoffLimitPerIndex and so many completions"));
  }
}

void ValidateIndexing(const v1::Job& job, FieldErrors& errors) {
  const FieldPath path("spec");
  const v1::JobSpec& spec = job.spec();
  ValidateChoice(spec.completion_mode(), {"NonIndexed", "Indexed"}, path.Child("completionMode"),
                 errors);
  if (spec.has_max_failed_indexes() && !spec.has_backoff_limit_per_index()) {
    errors.Required(path.Child("backoffLimitPerIndex"), "maxFailedIndexes needs it");
  }
  if (!IsIndexed(spec)) {
    const bool known_mode = spec.completion_mode() == "NonIndexed";
    for (const auto& [field, set] :
         {std::pair("backoffLimitPerIndex", known_mode && spec.has_backoff_limit_per_index()),
          {"maxFailedIndexes", known_mode && spec.has_max_failed_indexes()},
          {"successPolicy", spec.has_success_policy()}}) {
      if (set) errors.Invalid(path.Child(field), "needs completionMode: Indexed");
    }
    return;
  }
  if (!spec.has_completions()) {
    errors.Required(path.Child("completions"), "an Indexed Job needs it");
  }
  if (spec.parallelism() > kMostIndexedPods) {
    errors.Invalid(path.Child("parallelism"), spec.parallelism(),
                   absl::StrCat("must be at most ", kMostIndexedPods));
  }
  const int most_failed =
      spec.has_completions() ? std::min(spec.completions(), kMostIndexedPods) : kMostIndexedPods;
  if (spec.has_max_failed_indexes() && spec.max_failed_indexes() > most_failed) {
    errors.Invalid(path.Child("maxFailedIndexes"), spec.max_failed_indexes(),
                   absl::StrCat("must be at most completions, and at most ", kMostIndexedPods));
  }
  if (IsHuge(spec) && spec.has_backoff_limit_per_index()) ValidateHugeJob(spec, errors);
  const std::string& name = job.metadata().name();
  if (spec.completions() > 0 &&
      !CheckDnsLabel(absl::StrCat(name, "-", spec.completions() - 1)).empty()) {
    errors.Invalid(FieldPath("metadata.name"), name,
                   "with the last index, it must be a host name of at most 63 characters");
  }
}

// Until a suspended Job has first run, a queue may still decide where it is to.
v1::PodTemplateSpec WithoutPlacement(v1::PodTemplateSpec pod) {
  pod.mutable_metadata()->clear_labels();
  pod.mutable_metadata()->clear_annotations();
  pod.mutable_spec()->mutable_affinity()->clear_node_affinity();
  pod.mutable_spec()->clear_node_selector();
  pod.mutable_spec()->clear_tolerations();
  pod.mutable_spec()->clear_scheduling_gates();
  return pod;
}

std::string StateOf(const v1::Job& job) {
  const auto holds = [&](const char* type) {
    return IsConditionTrue(job.status().conditions(), type);
  };
  for (const char* type : {kJobComplete, kJobFailed}) {
    if (holds(type)) return type;
  }
  if (job.metadata().has_deletion_timestamp()) return "Terminating";
  for (const char* type : {kJobSuspended, kJobFailureTarget, kJobSuccessCriteriaMet}) {
    if (holds(type)) return type;
  }
  return "Running";
}

class JobRules final : public WorkloadRules<v1::Job> {
  void SetDefaults(v1::Job& job) const override {
    v1::JobSpec& spec = *job.mutable_spec();
    if (!spec.has_completions() && !spec.has_parallelism()) spec.set_completions(1);
    if (!spec.has_parallelism()) spec.set_parallelism(1);
    if (!spec.has_backoff_limit()) {
      spec.set_backoff_limit(
          spec.has_backoff_limit_per_index() ? std::numeric_limits<int32_t>::max() : 6);
    }
    if (!spec.has_completion_mode()) spec.set_completion_mode("NonIndexed");
    spec.set_suspend(spec.suspend());
    spec.set_manual_selector(spec.manual_selector());
    if (!spec.has_pod_replacement_policy()) {
      spec.set_pod_replacement_policy(spec.has_pod_failure_policy() ? "Failed"
                                                                    : "TerminatingOrFailed");
    }
    for (int i = 0; i < spec.pod_failure_policy().rules_size(); ++i) {
      for (auto& pattern :
           *spec.mutable_pod_failure_policy()->mutable_rules(i)->mutable_on_pod_conditions()) {
        if (pattern.status().empty()) pattern.set_status(kTrue);
      }
    }
    DefaultPodSpec(*spec.mutable_template_()->mutable_spec());
  }

  void PrepareForCreate(v1::Job& job) const override {
    WorkloadRules::PrepareForCreate(job);
    if (v1::JobSpec& spec = *job.mutable_spec(); !spec.manual_selector()) {
      for (const auto& [key, value] : GeneratedLabels(job.metadata())) {
        spec.mutable_template_()->mutable_metadata()->mutable_labels()->insert({key, value});
      }
      spec.mutable_selector()->mutable_match_labels()->insert({kJobUidLabel, job.metadata().uid()});
    }
    PrepareForUpdate(job, job);
  }

  void PrepareForUpdate(v1::Job& job, const v1::Job& old) const override {
    WorkloadRules::PrepareForUpdate(job, old);
    if (job.metadata().labels().empty()) {
      *job.mutable_metadata()->mutable_labels() = job.spec().template_().metadata().labels();
    }
  }

  void Validate(const v1::Job& job, FieldErrors& errors) const override {
    ValidateMetadata(job.metadata(), Scope::kNamespace, CheckDnsSubdomain, errors);
    const FieldPath path("spec");
    const v1::JobSpec& spec = job.spec();
    for (const auto& [field, count] :
         {std::pair<const char*, int64_t>("parallelism", spec.parallelism()),
          {"completions", spec.completions()},
          {"activeDeadlineSeconds", spec.active_deadline_seconds()},
          {"backoffLimit", spec.backoff_limit()},
          {"ttlSecondsAfterFinished", spec.ttl_seconds_after_finished()},
          {"backoffLimitPerIndex", spec.backoff_limit_per_index()},
          {"maxFailedIndexes", spec.max_failed_indexes()}}) {
      ValidateNotNegative(count, path.Child(field), errors);
    }
    ValidateJobSelector(job, errors);
    ValidateIndexing(job, errors);
    ValidateJobPolicies(spec, errors);
    ValidatePodTemplate(spec.template_(), path.Child("template"), errors);
    const FieldPath restart = path.Child("template.spec.restartPolicy");
    const std::string& policy = spec.template_().spec().restart_policy();
    if (policy == "Always") {
      errors.Required(restart, "a Job's pods must end, so give \"Never\" or \"OnFailure\"");
    } else if (!IsOneOf(policy, {"OnFailure", "Never"})) {
      errors.NotSupported(restart, policy, {"OnFailure", "Never"});
    } else if (spec.has_pod_failure_policy() && policy != "Never") {
      errors.Invalid(restart, policy, "podFailurePolicy needs \"Never\"");
    }
  }

  void ValidateUpdate(const v1::Job& job, const v1::Job& old, FieldErrors& errors) const override {
    ValidateSameSelector(job, old, errors);
    const FieldPath path("spec");
    const v1::JobSpec& now = job.spec();
    const v1::JobSpec& was = old.spec();
    const bool unstarted = was.suspend() && !old.status().has_start_time();
    const bool elastic = IsIndexed(now) && now.completions() == now.parallelism();
    for (const auto& [field, same] :
         {std::pair("completions", elastic || (now.completions() == was.completions() &&
                                               now.has_completions() == was.has_completions())),
          {"template", unstarted ? SameMessage(WithoutPlacement(now.template_()),
                                               WithoutPlacement(was.template_()))
                                 : SameMessage(now.template_(), was.template_())},
          {"completionMode", now.completion_mode() == was.completion_mode()},
          {"podFailurePolicy", SameMessage(now.pod_failure_policy(), was.pod_failure_policy()) &&
                                   now.has_pod_failure_policy() == was.has_pod_failure_policy()},
          {"backoffLimitPerIndex",
           now.backoff_limit_per_index() == was.backoff_limit_per_index() &&
               now.has_backoff_limit_per_index() == was.has_backoff_limit_per_index()},
          {"managedBy", now.managed_by() == was.managed_by()},
          {"successPolicy", SameMessage(now.success_policy(), was.success_policy())}}) {
      ValidateUnchanged(same, path.Child(field), errors);
    }
  }

  void ValidateStatus(const v1::Job& job, const v1::Job& old, FieldErrors& errors) const override {
    ValidateJobStatus(job, old.status(), errors);
  }

  void Warn(const v1::Job& job, std::vector<std::string>& warnings) const override {
    WorkloadRules::Warn(job, warnings);
    if (IsHuge(job.spec()) && job.spec().parallelism() > kMostPodsOfHugeJob) {
      warnings.push_back(absl::StrCat(
          "spec: with so many completions, status.completedIndexes may outgrow the object if many "
          "indexes fail; keep parallelism at or below ",
          kMostPodsOfHugeJob));
    }
  }

  std::vector<Column> Columns() const override {
    return WithTemplateColumns(
        {kNameColumn,
         {"Status", "Whether it runs, or how it ended."},
         {"Completions", "How many pods have succeeded, of those that must."},
         {"Duration", "How long it has run."},
         kAgeColumn});
  }

  std::vector<std::string> Cells(const v1::Job& job, absl::Time now) const override {
    const v1::JobSpec& spec = job.spec();
    const v1::JobStatus& status = job.status();
    std::string completions =
        absl::StrCat(status.succeeded(), "/", spec.has_completions() ? spec.completions() : 1);
    if (!spec.has_completions() && spec.parallelism() > 1) {
      absl::StrAppend(&completions, " of ", spec.parallelism());
    }
    const absl::Time end =
        status.has_completion_time() ? FromTimestamp(status.completion_time()) : now;
    return WithTemplateCells({job.metadata().name(), StateOf(job), completions,
                              status.has_start_time() ? AgeCell(status.start_time(), end) : "",
                              AgeCell(job.metadata().creation_timestamp(), now)},
                             spec.template_().spec(), SelectorText(spec.selector()));
  }
};

}  // namespace

KindVersion ServeJob() {
  static const JobRules rules;
  return {
      .kind = kinds::kJob,
      .rules = rules,
      .categories = {"all"},
      .selectable_fields = {{"status.successful",
                             {kStatusField, v1::JobStatus::kSucceededFieldNumber},
                             SelectableField::Type::kInteger}},
      .subresources = {StatusSubresource()},
  };
}

}  // namespace pinnace
