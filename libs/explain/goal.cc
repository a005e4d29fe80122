#include "libs/explain/goal.h"

#include <optional>
#include <utility>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "libs/base/text.h"
#include "libs/explain/status_conditions.h"
#include "libs/explain/workload.h"
#include "libs/object/conditions.h"
#include "libs/object/errors.h"
#include "libs/views/jobs.h"
#include "libs/views/pod_status.h"
#include "libs/views/workloads.h"
#include "pinnace/v1/stateful_set.pb.h"

namespace pinnace {
namespace {

std::optional<StatusCondition> ConditionNamed(const Object& object, absl::string_view type) {
  for (const StatusCondition& condition : ConditionsOf(object)) {
    if (absl::EqualsIgnoreCase(condition.type, type)) return condition;
  }
  return std::nullopt;
}

bool IsOutdated(const StatusCondition& condition, const Object& object) {
  return condition.observed_generation != 0 && condition.observed_generation < object.generation();
}

bool MeetsCondition(const Goal& goal, const Object& object) {
  const std::optional<StatusCondition> condition = ConditionNamed(object, goal.condition_type);
  if (!condition || IsOutdated(*condition, object)) return false;
  return absl::EqualsIgnoreCase(condition->status, goal.condition_status);
}

// Whether a StatefulSet has updated every pod that its partition lets it update.
bool HasRolledOutToPartition(const Object& object) {
  const auto set = object.As<v1::StatefulSet>();
  const v1::StatefulSetStatus& status = set.status();
  const int wanted = set.spec().replicas();
  const int partition = set.spec().update_strategy().rolling_update().partition();
  const bool is_observed = status.observed_generation() >= object.generation();
  const bool has_all_pods = status.replicas() == wanted && status.available_replicas() == wanted;
  return is_observed && has_all_pods && status.updated_replicas() >= wanted - partition;
}

bool HasRolledOut(const Object& workload) {
  if (&workload.kind() == &kinds::kStatefulSet) return HasRolledOutToPartition(workload);
  return IsSettled(workload);
}

// Whether the object is a Job or a pod that has finished, and that nothing will run again. A pod's
// controller may replace it under the same name.
bool HasFinishedForGood(const Object& object) {
  if (&object.kind() == &kinds::kPod) return HasEnded(object) && object.controller() == nullptr;
  if (&object.kind() != &kinds::kJob) return false;
  return FinishTimeOf(Object::Parsed<v1::JobStatus>(object.status_bytes())).has_value();
}

bool HasPassedProgressDeadline(const Object& workload) {
  const std::optional<StatusCondition> progressing = ConditionNamed(workload, "Progressing");
  if (!progressing || IsOutdated(*progressing, workload)) return false;
  return progressing->reason == "ProgressDeadlineExceeded";
}

std::string DescribeMissingCondition(const Goal& goal, const Object& object) {
  std::vector<std::string> types;
  for (const StatusCondition& condition : ConditionsOf(object)) types.push_back(condition.type);
  if (types.empty()) return "has no conditions";
  return absl::StrCat("has no condition ", goal.condition_type, ", only ",
                      absl::StrJoin(types, ", "));
}

std::string DescribeCondition(const Goal& goal, const Object& object) {
  const std::optional<StatusCondition> condition = ConditionNamed(object, goal.condition_type);
  if (!condition) return DescribeMissingCondition(goal, object);
  std::string text = absl::StrCat("has ", condition->type, "=", condition->status);
  if (IsOutdated(*condition, object)) {
    return absl::StrCat(text, ", but from before its latest change");
  }
  if (condition->reason.empty()) return text;
  const char* separator = condition->message.empty() ? "" : ": ";
  return absl::StrCat(text, " (", condition->reason, separator, condition->message, ")");
}

std::string DescribeDeletion(const Object& object) {
  if (!object.terminating()) return "is not being deleted";
  return "is being deleted, and waits for " + WhatHoldsUpDeletion(object);
}

}  // namespace

absl::StatusOr<Goal> Goal::Condition(absl::string_view text) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('=', 1));
  const std::string& type = parts.first;
  const std::string status = absl::StrContains(text, '=') ? parts.second : kTrue;
  if (type.empty() || status.empty()) {
    return BadRequestError(absl::StrCat(
        "condition: write a type such as Ready, or Ready=False, not ", QuotedExcerpt(text)));
  }
  return Goal{.type = Type::kCondition, .condition_type = type, .condition_status = status};
}

std::string Goal::ToString() const {
  if (type == Type::kRollout) return "the rollout";
  if (type == Type::kDeletion) return "the deletion";
  const std::string status = condition_status == kTrue ? "" : "=" + condition_status;
  return absl::StrCat("the condition ", condition_type, status);
}

absl::Status CheckGoalSuitsKind(const Goal& goal, const Kind& kind) {
  if (goal.type == Goal::Type::kCondition && !HasConditions(kind)) {
    return BadRequestError(absl::StrCat("condition: ", kind.plural, " have no conditions"));
  }
  if (goal.type == Goal::Type::kRollout && !IsWorkload(kind)) {
    return BadRequestError(absl::StrCat("rollout: ", kind.plural,
                                        " are not workloads; wait for a condition, such as Ready"));
  }
  return absl::OkStatus();
}

Progress ProgressOf(const Goal& goal, const Object& object) {
  if (goal.type == Goal::Type::kDeletion) return Progress::kPending;
  const bool is_rollout = goal.type == Goal::Type::kRollout;
  if (is_rollout && HasPassedProgressDeadline(object)) return Progress::kUnreachable;
  const bool is_reached = is_rollout ? HasRolledOut(object) : MeetsCondition(goal, object);
  if (is_reached) return Progress::kReached;
  return HasFinishedForGood(object) ? Progress::kUnreachable : Progress::kPending;
}

std::string DescribeShortfall(const Goal& goal, const Object& object) {
  if (goal.type == Goal::Type::kRollout) return "";
  const std::string predicate = goal.type == Goal::Type::kDeletion
                                    ? DescribeDeletion(object)
                                    : DescribeCondition(goal, object);
  return absl::StrCat(object.kind().name, " ", object.key().ToString(), " ", predicate, ".\n");
}

std::string WhatHoldsUpDeletion(const Object& object) {
  const std::vector<absl::string_view> finalizers = object.Finalizers();
  if (!finalizers.empty()) return absl::StrCat("finalizers: ", absl::StrJoin(finalizers, ", "));
  if (!object.node_name().empty()) return absl::StrCat("node ", object.node_name());
  return "its contents";
}

}  // namespace pinnace
