#include "services/controller-manager/jobs/job_pods.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/conditions.h"
#include "libs/views/pod_status.h"
#include "libs/views/workloads.h"
#include "services/controller-manager/shared/annotations.h"

namespace pinnace::controller_manager {
namespace {

constexpr char kBuiltInManager[] = "kubernetes.io/job-controller";
// The key of both the label and the annotation that hold a pod's completion index.
constexpr char kIndexKey[] = "batch.kubernetes.io/job-completion-index";
constexpr char kFailuresAnnotation[] = "batch.kubernetes.io/job-index-failure-count";
constexpr char kIgnoredFailuresAnnotation[] = "batch.kubernetes.io/job-index-ignored-failure-count";
constexpr char kIndexVariable[] = "JOB_COMPLETION_INDEX";

std::optional<int> CountIn(const Object& pod, const char* annotation) {
  return ParseCountAnnotation(pod.Annotation(annotation).value_or(""));
}

std::vector<const v1::ContainerStatus*> AllContainerStatuses(const v1::PodStatus& status) {
  std::vector<const v1::ContainerStatus*> all(status.container_statuses().pointer_begin(),
                                              status.container_statuses().pointer_end());
  all.insert(all.end(), status.init_container_statuses().pointer_begin(),
             status.init_container_statuses().pointer_end());
  return all;
}

// Returns when the pod ended, by the first of these that it has: the time when its last container
// finished, when it stopped being Ready, when its deletion was asked for, and when it was created.
absl::Time PodFinishTimeOf(const Object& pod, const v1::PodStatus& status) {
  const auto has_finished = [](const v1::ContainerStatus& container) {
    return container.state().terminated().has_finished_at();
  };
  if (!status.container_statuses().empty() &&
      absl::c_all_of(status.container_statuses(), has_finished)) {
    absl::Time last = absl::InfinitePast();
    for (const v1::ContainerStatus* container : AllContainerStatuses(status)) {
      last = std::max(last, FromTimestamp(container->state().terminated().finished_at()));
    }
    return last;
  }
  const v1::PodCondition* ready = FindCondition(status.conditions(), kReadyCondition);
  if (ready != nullptr && ready->status() == kFalse && ready->has_last_transition_time()) {
    return FromTimestamp(ready->last_transition_time());
  }
  if (!pod.terminating()) return pod.created();
  const auto metadata = Object::Parsed<v1::ObjectMeta>(pod.metadata_bytes());
  return FromTimestamp(metadata.deletion_timestamp()) -
         absl::Seconds(metadata.deletion_grace_period_seconds());
}

// Returns a description of what the rule matches in the pod, or nothing if it does not match.
std::optional<std::string> MatchFailureRule(const v1::PodFailurePolicyRule& rule, const Object& pod,
                                            const v1::PodStatus& status) {
  for (const auto& pattern : rule.on_pod_conditions()) {
    const v1::PodCondition* condition = FindCondition(status.conditions(), pattern.type());
    if (condition != nullptr && condition->status() == pattern.status()) {
      return absl::StrCat("Pod ", pod.key().ToString(), " has condition ", pattern.type());
    }
  }
  if (!rule.has_on_exit_codes()) return std::nullopt;
  const auto& codes = rule.on_exit_codes();
  for (const v1::ContainerStatus* container : AllContainerStatuses(status)) {
    if (codes.has_container_name() && codes.container_name() != container->name()) continue;
    const int code = container->state().terminated().exit_code();
    const bool listed = absl::c_linear_search(codes.values(), code);
    if (code != 0 && listed == (codes.operator_() == "In")) {
      return absl::StrCat("Container ", container->name(), " for pod ", pod.key().ToString(),
                          " failed with exit code ", code);
    }
  }
  return std::nullopt;
}

// Sets the pod's action from the first rule that matches it.
void ApplyFailurePolicy(const v1::PodFailurePolicy& policy, const v1::PodStatus& status,
                        JobPod& pod) {
  for (int i = 0; i < policy.rules_size(); ++i) {
    const std::optional<std::string> match = MatchFailureRule(policy.rules(i), *pod.object, status);
    if (!match) continue;
    const std::string& action = policy.rules(i).action();
    if (action == "Ignore") pod.action = JobPod::Action::kIgnore;
    if (action == "FailIndex") pod.action = JobPod::Action::kFailIndex;
    if (action == "FailJob") pod.action = JobPod::Action::kFailJob;
    pod.matched_rule = absl::StrCat(*match, " matching ", action, " rule at index ", i);
    return;
  }
}

JobPod::State JobStateOf(const Object& pod, const v1::JobSpec& spec) {
  const absl::string_view phase = PhaseOf(pod);
  if (phase == kSucceeded) return JobPod::State::kSucceeded;
  if (phase == kFailed) return JobPod::State::kFailed;
  if (!pod.terminating()) return JobPod::State::kActive;
  const bool waits_for_end = spec.pod_replacement_policy() == "Failed";
  return waits_for_end ? JobPod::State::kTerminating : JobPod::State::kFailed;
}

void AddIndexVariable(v1::Container& container) {
  const auto is_index_variable = [](const v1::EnvVar& variable) {
    return variable.name() == kIndexVariable;
  };
  if (absl::c_any_of(container.env(), is_index_variable)) return;
  v1::EnvVar& variable = *container.add_env();
  variable.set_name(kIndexVariable);
  variable.mutable_value_from()->mutable_field_ref()->set_field_path(
      absl::StrCat("metadata.labels['", kIndexKey, "']"));
}

// Puts the index in the pod's name, label, annotation, host name and environment.
void SetCompletionIndex(const std::string& job_name, int index, v1::Pod& pod) {
  // The api-server cuts a longer generateName, and would cut off the index.
  constexpr size_t kMaxGenerateNameLength = 58;
  const std::string suffix = absl::StrCat("-", index, "-");
  v1::ObjectMeta& metadata = *pod.mutable_metadata();
  metadata.set_generate_name(job_name.substr(0, kMaxGenerateNameLength - suffix.size()) + suffix);
  (*metadata.mutable_labels())[kIndexKey] = absl::StrCat(index);
  (*metadata.mutable_annotations())[kIndexKey] = absl::StrCat(index);

  v1::PodSpec& spec = *pod.mutable_spec();
  spec.set_hostname(absl::StrCat(job_name, "-", index));
  for (v1::Container& container : *spec.mutable_init_containers()) AddIndexVariable(container);
  for (v1::Container& container : *spec.mutable_containers()) AddIndexVariable(container);
}

}  // namespace

bool IsManagedElsewhere(const Object& job) {
  const absl::string_view manager = ManagedByOf(job);
  return !manager.empty() && manager != kBuiltInManager;
}

bool HasJobFinished(const Object& job) {
  return FinishTimeOf(Object::Parsed<v1::JobStatus>(job.status_bytes())).has_value();
}

JobPod JobPod::Of(const ObjectPtr& object, const v1::JobSpec& spec) {
  const auto status = Object::Parsed<v1::PodStatus>(object->status_bytes());
  JobPod pod{.object = object,
             .state = JobStateOf(*object, spec),
             .tracked = object->HasFinalizer(kJobTrackingFinalizer),
             .ended_at = PodFinishTimeOf(*object, status)};
  const std::optional<int> index = CountIn(*object, kIndexKey);
  if (IsIndexed(spec) && index && *index < spec.completions()) pod.index = index;
  pod.earlier_failures.counted = CountIn(*object, kFailuresAnnotation).value_or(0);
  pod.earlier_failures.ignored = CountIn(*object, kIgnoredFailuresAnnotation).value_or(0);
  for (const v1::ContainerStatus* container : AllContainerStatuses(status)) {
    pod.restarts += container->restart_count();
  }
  if (pod.state != State::kSucceeded) ApplyFailurePolicy(spec.pod_failure_policy(), status, pod);
  return pod;
}

IndexFailures JobPod::FailuresOfIndex() const {
  IndexFailures failures = earlier_failures;
  if (state != State::kFailed) return failures;
  if (action == Action::kIgnore) {
    ++failures.ignored;
  } else {
    ++failures.counted;
  }
  return failures;
}

v1::Pod NewJobPod(const v1::Job& job, const Object& object, std::optional<int> index,
                  IndexFailures earlier_failures) {
  v1::Pod pod = PodFrom(job.spec().template_(), object);
  if (!absl::c_linear_search(pod.metadata().finalizers(), kJobTrackingFinalizer)) {
    pod.mutable_metadata()->add_finalizers(kJobTrackingFinalizer);
  }
  if (index) SetCompletionIndex(job.metadata().name(), *index, pod);
  if (job.spec().has_backoff_limit_per_index()) {
    auto& annotations = *pod.mutable_metadata()->mutable_annotations();
    annotations[kFailuresAnnotation] = absl::StrCat(earlier_failures.counted);
    if (earlier_failures.ignored > 0) {
      annotations[kIgnoredFailuresAnnotation] = absl::StrCat(earlier_failures.ignored);
    }
  }
  return pod;
}

Write ToRemoveTrackingFinalizer(const Object& pod) {
  std::string patch = absl::StrCat(R"({"metadata":{"$deleteFromPrimitiveList/finalizers":[")",
                                   kJobTrackingFinalizer, R"("]}})");
  return {.kind = &kinds::kPod,
          .key = pod.key(),
          .action = Write::Patch{Write::Patch::Type::kStrategicMerge, std::move(patch)},
          .if_uid = std::string(pod.uid())};
}

}  // namespace pinnace::controller_manager
