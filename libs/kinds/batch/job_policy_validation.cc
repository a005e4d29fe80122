#include "libs/kinds/batch/job_policy_validation.h"

#include <algorithm>
#include <optional>
#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "libs/checks/checks.h"
#include "libs/object/names.h"
#include "libs/views/jobs.h"

namespace pinnace {
namespace {

constexpr int kMaxPolicyRules = 20;
constexpr int kMaxConditionPatterns = 20;
constexpr int kMaxExitCodes = 255;
constexpr size_t kMaxManagedByBytes = 63;
constexpr size_t kMaxIndexListBytes = size_t{64} << 10;

void ValidateExitCodes(const v1::PodFailurePolicyOnExitCodesRequirement& codes,
                       const v1::PodSpec& pod, const FieldPath& path, FieldErrors& errors) {
  ValidateRequiredChoice(codes.operator_(), {"In", "NotIn"}, path.Child("operator"), errors);
  const auto is_named = [&](const v1::Container& container) {
    return container.name() == codes.container_name();
  };
  if (codes.has_container_name() && absl::c_none_of(pod.containers(), is_named) &&
      absl::c_none_of(pod.init_containers(), is_named)) {
    errors.Invalid(path.Child("containerName"), codes.container_name(),
                   "the template has no such container");
  }
  const FieldPath values = path.Child("values");
  if (codes.values().empty()) errors.Invalid(values, "give at least one exit code");
  if (codes.values_size() > kMaxExitCodes) {
    errors.TooMany(values, codes.values_size(), kMaxExitCodes);
  }
  if (!absl::c_is_sorted(codes.values())) errors.Invalid(values, "must be in rising order");
  absl::flat_hash_set<int> seen;
  for (int i = 0; i < codes.values_size(); ++i) {
    if (codes.values(i) == 0 && codes.operator_() == "In") {
      errors.Invalid(values.Index(i), int64_t{0}, "is no failure");
    }
    if (!seen.insert(codes.values(i)).second) {
      errors.Duplicate(values.Index(i), std::to_string(codes.values(i)));
    }
  }
}

void ValidateFailureRule(const v1::PodFailurePolicyRule& rule, const v1::JobSpec& spec,
                         const FieldPath& path, FieldErrors& errors) {
  ValidateRequiredChoice(rule.action(), {"Count", "FailIndex", "FailJob", "Ignore"},
                         path.Child("action"), errors);
  if (rule.action() == "FailIndex" && !spec.has_backoff_limit_per_index()) {
    errors.Invalid(path.Child("action"), rule.action(), "needs backoffLimitPerIndex");
  }
  if (rule.has_on_exit_codes() == !rule.on_pod_conditions().empty()) {
    errors.Invalid(path, "needs exactly one of onExitCodes and onPodConditions");
  }
  if (rule.has_on_exit_codes()) {
    ValidateExitCodes(rule.on_exit_codes(), spec.template_().spec(), path.Child("onExitCodes"),
                      errors);
  }
  const FieldPath patterns = path.Child("onPodConditions");
  if (rule.on_pod_conditions_size() > kMaxConditionPatterns) {
    errors.TooMany(patterns, rule.on_pod_conditions_size(), kMaxConditionPatterns);
  }
  for (int i = 0; i < rule.on_pod_conditions_size(); ++i) {
    ValidateText(rule.on_pod_conditions(i).type(), CheckLabelKey, patterns.Index(i).Child("type"),
                 errors);
    ValidateChoice(rule.on_pod_conditions(i).status(), {"False", "True", "Unknown"},
                   patterns.Index(i).Child("status"), errors);
  }
}

void ValidateSuccessRule(const v1::SuccessPolicyRule& rule, int completions, const FieldPath& path,
                         FieldErrors& errors) {
  if (!rule.has_succeeded_indexes() && !rule.has_succeeded_count()) {
    errors.Required(path, "give succeededIndexes, succeededCount or both");
  }
  int max_count = completions;
  if (rule.has_succeeded_indexes()) {
    const FieldPath indexes = path.Child("succeededIndexes");
    if (rule.succeeded_indexes().size() > kMaxIndexListBytes) {
      errors.TooLong(indexes, kMaxIndexListBytes);
    }
    max_count = ValidateJobIndexes(rule.succeeded_indexes(), completions, indexes, errors);
  }
  ValidateRange(rule.succeeded_count(), 0, std::max(max_count, 0), path.Child("succeededCount"),
                errors);
}

bool IsUrlPath(absl::string_view text) {
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("/-._~%!$&'()*+,;=:", c);
  };
  return !text.empty() && absl::c_all_of(text, is_allowed);
}

void ValidateManagedBy(absl::string_view name, FieldErrors& errors) {
  const FieldPath path("spec.managedBy");
  if (!ValidatePresent(name, path, errors)) return;
  const size_t slash = name.find('/');
  if (slash == absl::string_view::npos || !CheckDnsSubdomain(name.substr(0, slash)).empty() ||
      !IsUrlPath(name.substr(slash + 1))) {
    errors.Invalid(path, name, "must be a domain and a path, such as \"example.com/queue\"");
  }
  if (name.size() > kMaxManagedByBytes) errors.TooLong(path, kMaxManagedByBytes);
}

}  // namespace

int ValidateJobIndexes(absl::string_view text, int completions, const FieldPath& path,
                       FieldErrors& errors) {
  const std::optional<IndexSet> indexes = IndexSet::Parse(text);
  if (indexes && indexes->end() <= completions) return indexes->size();
  errors.Invalid(path, text, "must be rising indexes below completions, such as \"0,2-4\"");
  return 0;
}

void ValidateJobPolicies(const v1::JobSpec& spec, FieldErrors& errors) {
  const FieldPath failure_path("spec.podFailurePolicy.rules");
  const auto& failure_rules = spec.pod_failure_policy().rules();
  if (failure_rules.size() > kMaxPolicyRules) {
    errors.TooMany(failure_path, failure_rules.size(), kMaxPolicyRules);
  }
  for (int i = 0; i < failure_rules.size(); ++i) {
    ValidateFailureRule(failure_rules[i], spec, failure_path.Index(i), errors);
  }

  if (spec.has_success_policy() && IsIndexed(spec)) {
    const FieldPath success_path("spec.successPolicy.rules");
    const auto& rules = spec.success_policy().rules();
    if (rules.empty()) errors.Required(success_path);
    if (rules.size() > kMaxPolicyRules) errors.TooMany(success_path, rules.size(), kMaxPolicyRules);
    for (int i = 0; i < rules.size(); ++i) {
      ValidateSuccessRule(rules[i], spec.completions(), success_path.Index(i), errors);
    }
  }

  const FieldPath replacement_path("spec.podReplacementPolicy");
  if (spec.has_pod_failure_policy()) {
    ValidateChoice(spec.pod_replacement_policy(), {"Failed"}, replacement_path, errors);
  } else {
    ValidateChoice(spec.pod_replacement_policy(), {"Failed", "TerminatingOrFailed"},
                   replacement_path, errors);
  }

  if (spec.has_managed_by()) ValidateManagedBy(spec.managed_by(), errors);
}

}  // namespace pinnace
