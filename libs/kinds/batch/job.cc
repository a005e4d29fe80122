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

// These limits keep the lists of indexes in a Job's status within the size of an object.
// kMaxIndexedPods limits an Indexed Job's parallelism and maxFailedIndexes. An Indexed Job with
// more than kMaxIndexedPods completions is "huge", and kMaxPodsOfHugeJob is its limit instead.
constexpr int kMaxIndexedPods = 100'000;
constexpr int kMaxPodsOfHugeJob = 10'000;

constexpr int kDefaultBackoffLimit = 6;

// Returns the labels that every pod of a Job gets, unless the Job's selector is manual.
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
    ValidateSelectorMatches(*selector, spec.template_(), errors);
  }
  if (spec.manual_selector() || !spec.has_selector() || !selector.ok()) return;
  StringMap generated;
  const Labels template_labels(spec.template_().metadata().labels());
  const FieldPath labels_path("spec.template.metadata.labels");
  for (const auto& [key, value] : GeneratedLabels(job.metadata())) {
    generated[key] = value;
    if (!template_labels.Find(key)) {
      errors.Required(labels_path.Key(key), "is set by the cluster, and must stay");
    } else if (template_labels.Find(key) != value) {
      errors.Invalid(labels_path.Key(key), "is set by the cluster; leave it out");
    }
  }
  if (!selector->Matches(Labels(generated))) {
    errors.Invalid(path, "is made by the cluster; leave it out, or set manualSelector");
  }
}

bool IsHuge(const v1::JobSpec& spec) {
  return IsIndexed(spec) && spec.completions() > kMaxIndexedPods;
}

void ValidateHugeJob(const v1::JobSpec& spec, FieldErrors& errors) {
  const FieldPath path("spec");
  if (!spec.has_max_failed_indexes()) {
    errors.Required(path.Child("maxFailedIndexes"), "so many completions need it");
  }
  for (const auto& [field, count] : {std::pair("parallelism", spec.parallelism()),
                                     {"maxFailedIndexes", spec.max_failed_indexes()}}) {
    if (count <= kMaxPodsOfHugeJob) continue;
    errors.Invalid(path.Child(field), count,
                   absl::StrCat("must be at most ", kMaxPodsOfHugeJob,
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
    for (const auto& [field, is_set] :
         {std::pair("backoffLimitPerIndex", known_mode && spec.has_backoff_limit_per_index()),
          {"maxFailedIndexes", known_mode && spec.has_max_failed_indexes()},
          {"successPolicy", spec.has_success_policy()}}) {
      if (is_set) errors.Invalid(path.Child(field), "needs completionMode: Indexed");
    }
    return;
  }
  if (!spec.has_completions()) {
    errors.Required(path.Child("completions"), "an Indexed Job needs it");
  }
  if (spec.parallelism() > kMaxIndexedPods) {
    errors.Invalid(path.Child("parallelism"), spec.parallelism(),
                   absl::StrCat("must be at most ", kMaxIndexedPods));
  }
  const int max_failed =
      spec.has_completions() ? std::min(spec.completions(), kMaxIndexedPods) : kMaxIndexedPods;
  if (spec.has_max_failed_indexes() && spec.max_failed_indexes() > max_failed) {
    errors.Invalid(path.Child("maxFailedIndexes"), spec.max_failed_indexes(),
                   absl::StrCat("must be at most completions, and at most ", kMaxIndexedPods));
  }
  if (IsHuge(spec) && spec.has_backoff_limit_per_index()) ValidateHugeJob(spec, errors);
  const std::string& name = job.metadata().name();
  if (spec.completions() > 0 &&
      !CheckDnsLabel(absl::StrCat(name, "-", spec.completions() - 1)).empty()) {
    errors.Invalid(FieldPath("metadata.name"), name,
                   "with the last index, it must be a host name of at most 63 characters");
  }
}

// Returns a template without the fields that say where its pods run. Until a suspended Job has
// first started, a queue may still change those fields.
v1::PodTemplateSpec WithoutPlacement(v1::PodTemplateSpec pod) {
  pod.mutable_metadata()->clear_labels();
  pod.mutable_metadata()->clear_annotations();
  pod.mutable_spec()->mutable_affinity()->clear_node_affinity();
  pod.mutable_spec()->clear_node_selector();
  pod.mutable_spec()->clear_tolerations();
  pod.mutable_spec()->clear_scheduling_gates();
  return pod;
}

// Returns the word in the Status column of `get jobs`.
std::string JobStatusCell(const v1::Job& job) {
  const auto is_true = [&](const char* type) {
    return IsConditionTrue(job.status().conditions(), type);
  };
  for (const char* type : {kJobComplete, kJobFailed}) {
    if (is_true(type)) return type;
  }
  if (job.metadata().has_deletion_timestamp()) return "Terminating";
  for (const char* type : {kJobSuspended, kJobFailureTarget, kJobSuccessCriteriaMet}) {
    if (is_true(type)) return type;
  }
  return "Running";
}

void DefaultLabelsFromTemplate(v1::Job& job) {
  if (!job.metadata().labels().empty()) return;
  *job.mutable_metadata()->mutable_labels() = job.spec().template_().metadata().labels();
}

void ValidateJobRestartPolicy(const v1::JobSpec& spec, FieldErrors& errors) {
  const FieldPath path("spec.template.spec.restartPolicy");
  const std::string& policy = spec.template_().spec().restart_policy();
  if (policy == "Always") {
    errors.Required(path, "a Job's pods must end, so give \"Never\" or \"OnFailure\"");
  } else if (!IsOneOf(policy, {"OnFailure", "Never"})) {
    errors.NotSupported(path, policy, {"OnFailure", "Never"});
  } else if (spec.has_pod_failure_policy() && policy != "Never") {
    errors.Invalid(path, policy, "podFailurePolicy needs \"Never\"");
  }
}

class JobRules final : public WorkloadRules<v1::Job> {
  void SetDefaults(v1::Job& job) const override {
    v1::JobSpec& spec = *job.mutable_spec();
    if (!spec.has_completions() && !spec.has_parallelism()) spec.set_completions(1);
    if (!spec.has_parallelism()) spec.set_parallelism(1);
    if (!spec.has_backoff_limit()) {
      spec.set_backoff_limit(spec.has_backoff_limit_per_index()
                                 ? std::numeric_limits<int32_t>::max()
                                 : kDefaultBackoffLimit);
    }
    if (!spec.has_completion_mode()) spec.set_completion_mode("NonIndexed");
    if (!spec.has_suspend()) spec.set_suspend(false);
    if (!spec.has_manual_selector()) spec.set_manual_selector(false);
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
    DefaultLabelsFromTemplate(job);
  }

  void PrepareForUpdate(v1::Job& job, const v1::Job& old) const override {
    WorkloadRules::PrepareForUpdate(job, old);
    DefaultLabelsFromTemplate(job);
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
    ValidateJobRestartPolicy(spec, errors);
  }

  void ValidateUpdate(const v1::Job& job, const v1::Job& old, FieldErrors& errors) const override {
    ValidateSameSelector(job, old, errors);
    const FieldPath path("spec");
    const v1::JobSpec& spec = job.spec();
    const v1::JobSpec& old_spec = old.spec();

    // An elastic Indexed Job may change its completions together with its parallelism.
    const bool is_elastic = IsIndexed(spec) && spec.completions() == spec.parallelism();
    const bool same_completions = spec.has_completions() == old_spec.has_completions() &&
                                  spec.completions() == old_spec.completions();
    ValidateUnchanged(is_elastic || same_completions, path.Child("completions"), errors);

    const bool never_started = old_spec.suspend() && !old.status().has_start_time();
    const bool same_template = never_started
                                   ? SemanticallyEqual(WithoutPlacement(spec.template_()),
                                                       WithoutPlacement(old_spec.template_()))
                                   : SemanticallyEqual(spec.template_(), old_spec.template_());
    ValidateUnchanged(same_template, path.Child("template"), errors);

    ValidateUnchanged(spec.completion_mode() == old_spec.completion_mode(),
                      path.Child("completionMode"), errors);
    const bool same_failure_policy =
        spec.has_pod_failure_policy() == old_spec.has_pod_failure_policy() &&
        SemanticallyEqual(spec.pod_failure_policy(), old_spec.pod_failure_policy());
    ValidateUnchanged(same_failure_policy, path.Child("podFailurePolicy"), errors);
    const bool same_limit_per_index =
        spec.has_backoff_limit_per_index() == old_spec.has_backoff_limit_per_index() &&
        spec.backoff_limit_per_index() == old_spec.backoff_limit_per_index();
    ValidateUnchanged(same_limit_per_index, path.Child("backoffLimitPerIndex"), errors);
    ValidateUnchanged(spec.managed_by() == old_spec.managed_by(), path.Child("managedBy"), errors);
    ValidateUnchanged(SemanticallyEqual(spec.success_policy(), old_spec.success_policy()),
                      path.Child("successPolicy"), errors);
  }

  void ValidateStatus(const v1::Job& job, const v1::Job& old, FieldErrors& errors) const override {
    ValidateJobStatus(job, old.status(), errors);
  }

  void Warn(const v1::Job& job, std::vector<std::string>& warnings) const override {
    WorkloadRules::Warn(job, warnings);
    if (IsHuge(job.spec()) && job.spec().parallelism() > kMaxPodsOfHugeJob) {
      warnings.push_back(absl::StrCat(
          "spec: with so many completions, status.completedIndexes may outgrow the object if many "
          "indexes fail; keep parallelism at or below ",
          kMaxPodsOfHugeJob));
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
    return WithTemplateCells({job.metadata().name(), JobStatusCell(job), completions,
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
