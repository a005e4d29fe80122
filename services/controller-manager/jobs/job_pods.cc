#include "services/controller-manager/jobs/job_pods.h"

#include <algorithm>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/object/conditions.h"
#include "libs/views/pod_status.h"
#include "libs/views/workloads.h"

namespace pinnace::controller_manager {
namespace {

constexpr char kBuiltInManager[] = "kubernetes.io/job-controller";
// A label and an annotation.
constexpr char kIndexKey[] = "batch.kubernetes.io/job-completion-index";
constexpr char kFailuresAnnotation[] = "batch.kubernetes.io/job-index-failure-count";
constexpr char kIgnoredFailuresAnnotation[] = "batch.kubernetes.io/job-index-ignored-failure-count";
constexpr char kIndexVariable[] = "JOB_COMPLETION_INDEX";

std::optional<int> CountIn(const Object& pod, const char* annotation) {
  int count = 0;
  const bool valid = absl::SimpleAtoi(pod.Annotation(annotation).value_or(""), &count);
  return valid && count >= 0 && count < INT32_MAX ? std::optional(count) : std::nullopt;
}

std::vector<const v1::ContainerStatus*> AllContainers(const v1::PodStatus& status) {
  std::vector<const v1::ContainerStatus*> all(status.container_statuses().pointer_begin(),
                                              status.container_statuses().pointer_end());
  all.insert(all.end(), status.init_container_statuses().pointer_begin(),
             status.init_container_statuses().pointer_end());
  return all;
}

// When the pod ended, by the best evidence that it has.
absl::Time EndOf(const Object& pod, const v1::PodStatus& status) {
  const auto has_finished = [](const v1::ContainerStatus& container) {
    return container.state().terminated().has_finished_at();
  };
  if (!status.container_statuses().empty() &&
      absl::c_all_of(status.container_statuses(), has_finished)) {
    absl::Time last = absl::InfinitePast();
    for (const v1::ContainerStatus* container : AllContainers(status)) {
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

// What about the pod the rule matches, in words, if anything.
std::optional<std::string> Match(const v1::PodFailurePolicyRule& rule, const Object& pod,
                                 const v1::PodStatus& status) {
  for (const auto& pattern : rule.on_pod_conditions()) {
    const v1::PodCondition* condition = FindCondition(status.conditions(), pattern.type());
    if (condition != nullptr && condition->status() == pattern.status()) {
      return absl::StrCat("Pod ", pod.key().ToString(), " has condition ", pattern.type());
    }
  }
  if (!rule.has_on_exit_codes()) return std::nullopt;
  const auto& codes = rule.on_exit_codes();
  for (const v1::ContainerStatus* container : AllContainers(status)) {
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

// The first rule that matches decides.
void ApplyFailurePolicy(const v1::PodFailurePolicy& policy, const v1::PodStatus& status,
                        JobPod& pod) {
  for (int i = 0; i < policy.rules_size(); ++i) {
    const std::optional<std::string> match = Match(policy.rules(i), *pod.object, status);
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

void GiveIndex(const std::string& job, int index, v1::Pod& pod) {
  constexpr size_t kLongestPrefix = 58;
  const std::string suffix = absl::StrCat("-", index);
  pod.mutable_metadata()->set_generate_name(
      absl::StrCat(job.substr(0, kLongestPrefix - suffix.size() - 1), suffix, "-"));
  (*pod.mutable_metadata()->mutable_labels())[kIndexKey] = absl::StrCat(index);
  (*pod.mutable_metadata()->mutable_annotations())[kIndexKey] = absl::StrCat(index);
  pod.mutable_spec()->set_hostname(job + suffix);
  for (auto* containers :
       {pod.mutable_spec()->mutable_init_containers(), pod.mutable_spec()->mutable_containers()}) {
    for (v1::Container& container : *containers) {
      if (absl::c_any_of(container.env(),
                         [](const v1::EnvVar& each) { return each.name() == kIndexVariable; })) {
        continue;
      }
      v1::EnvVar& variable = *container.add_env();
      variable.set_name(kIndexVariable);
      variable.mutable_value_from()->mutable_field_ref()->set_field_path(
          absl::StrCat("metadata.labels['", kIndexKey, "']"));
    }
  }
}

}  // namespace

bool IsManagedElsewhere(const Object& job) {
  const absl::string_view manager = ManagedByOf(job);
  return !manager.empty() && manager != kBuiltInManager;
}

JobPod JobPod::Of(const ObjectPtr& object, const v1::JobSpec& spec) {
  const auto status = Object::Parsed<v1::PodStatus>(object->status_bytes());
  JobPod pod{.object = object,
             .state = JobStateOf(*object, spec),
             .tracked = object->HasFinalizer(kJobTrackingFinalizer),
             .ended_at = EndOf(*object, status)};
  const std::optional<int> index = CountIn(*object, kIndexKey);
  if (IsIndexed(spec) && index && *index < spec.completions()) pod.index = index;
  pod.earlier_failures.counted = CountIn(*object, kFailuresAnnotation).value_or(0);
  pod.earlier_failures.ignored = CountIn(*object, kIgnoredFailuresAnnotation).value_or(0);
  for (const v1::ContainerStatus* container : AllContainers(status)) {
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
  if (index) GiveIndex(job.metadata().name(), *index, pod);
  if (job.spec().has_backoff_limit_per_index()) {
    auto& annotations = *pod.mutable_metadata()->mutable_annotations();
    annotations[kFailuresAnnotation] = absl::StrCat(earlier_failures.counted);
    if (earlier_failures.ignored > 0) {
      annotations[kIgnoredFailuresAnnotation] = absl::StrCat(earlier_failures.ignored);
    }
  }
  return pod;
}

Write ToUntrack(const Object& pod) {
  return {.kind = &kinds::kPod,
          .key = pod.key(),
          .action =
              Write::Patch{Write::Patch::Type::kStrategicMerge,
                           absl::StrCat(R"({"metadata":{"$deleteFromPrimitiveList/finalizers":[")",
                                        kJobTrackingFinalizer, R"("]}})")},
          .if_uid = std::string(pod.uid())};
}

}  // namespace pinnace::controller_manager
