#include "services/controller-manager/jobs/job_pods.h"

#include <absl/algorithm/container.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/api/conditions.h"
#include "libs/api/pod_phase.h"

namespace pinnace {
namespace {

constexpr char kIndexKey[] =
    "batch.kubernetes.io/job-completion-index";  // A label and an annotation.
constexpr char kIndexFailuresAnnotation[] = "batch.kubernetes.io/job-index-failure-count";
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

absl::Time EndOf(const Object& pod, const v1::PodStatus& status) {
  if (pod.terminating()) {
    const auto metadata = Object::Parsed<v1::ObjectMeta>(pod.metadata_bytes());
    return FromTimestamp(metadata.deletion_timestamp()) -
           absl::Seconds(metadata.deletion_grace_period_seconds());
  }
  absl::Time end = pod.created();
  for (const v1::ContainerStatus* container : AllContainers(status)) {
    end = std::max(end, FromTimestamp(container->state().terminated().finished_at()));
  }
  return end;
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
    const int code = container->state().terminated().exit_code();
    if (code != 0 && (!codes.has_container_name() || codes.container_name() == container->name()) &&
        absl::c_linear_search(codes.values(), code) == (codes.operator_() == "In")) {
      return absl::StrCat("Container ", container->name(), " for pod ", pod.key().ToString(),
                          " failed with exit code ", code);
    }
  }
  return std::nullopt;
}

void Rule(const v1::PodFailurePolicy& policy, const v1::PodStatus& status, JobPod& pod) {
  for (int i = 0; i < policy.rules_size(); ++i) {
    const std::optional<std::string> match = Match(policy.rules(i), *pod.object, status);
    if (!match) continue;
    const std::string& action = policy.rules(i).action();
    if (action == "Ignore") pod.ruling = JobPod::Ruling::kIgnore;
    if (action == "FailIndex") pod.ruling = JobPod::Ruling::kFailIndex;
    if (action == "FailJob") pod.ruling = JobPod::Ruling::kFailJob;
    pod.why = absl::StrCat(*match, " matching ", action, " rule at index ", i);
    return;
  }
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
                         [](const v1::EnvVar& each) { return each.name() == kIndexVariable; }))
        continue;
      v1::EnvVar& variable = *container.add_env();
      variable.set_name(kIndexVariable);
      variable.mutable_value_from()->mutable_field_ref()->set_field_path(
          absl::StrCat("metadata.labels['", kIndexKey, "']"));
    }
  }
}

}  // namespace

JobPod JobPod::Of(const ObjectPtr& object, const v1::JobSpec& spec) {
  JobPod pod{.object = object,
             .tracked = object->HasFinalizer(kJobTrackingFinalizer),
             .index = IsIndexed(spec) ? CountIn(*object, kIndexKey) : std::nullopt,
             .earlier_failures = CountIn(*object, kIndexFailuresAnnotation).value_or(0)};
  if (pod.index >= spec.completions()) pod.index.reset();
  const auto status = Object::Parsed<v1::PodStatus>(object->status_bytes());
  if (status.phase() == kSucceeded) {
    pod.state = State::kSucceeded;
  } else if (status.phase() == kFailed) {
    pod.state = State::kFailed;
    Rule(spec.pod_failure_policy(), status, pod);
  } else if (object->terminating()) {
    pod.state = spec.pod_replacement_policy() == "Failed" ? State::kLeaving : State::kFailed;
  }
  for (const v1::ContainerStatus* container : AllContainers(status))
    pod.restarts += container->restart_count();
  pod.ended_at = EndOf(*object, status);
  return pod;
}

v1::Pod NewJobPod(const v1::Job& job, const Object& object, std::optional<int> index,
                  int earlier_failures) {
  v1::Pod pod = PodFrom(job.spec().template_(), object);
  if (!absl::c_linear_search(pod.metadata().finalizers(), kJobTrackingFinalizer)) {
    pod.mutable_metadata()->add_finalizers(kJobTrackingFinalizer);
  }
  if (index) GiveIndex(job.metadata().name(), *index, pod);
  if (job.spec().has_backoff_limit_per_index()) {
    (*pod.mutable_metadata()->mutable_annotations())[kIndexFailuresAnnotation] =
        absl::StrCat(earlier_failures);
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

}  // namespace pinnace
