#include "services/api-server/registry/eviction.h"

#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "libs/object/kind_set.h"
#include "libs/object/wire.h"
#include "libs/views/budgets.h"
#include "libs/views/pod_status.h"
#include "libs/views/workloads.h"
#include "services/api-server/registry/namespaces.h"
#include "services/api-server/registry/pods.h"
#include "services/api-server/registry/write_index.h"

namespace pinnace::api_server {
namespace {

constexpr int kStaleBudgetRetrySeconds = 10;

absl::Status TryAgain(absl::string_view message, std::vector<FieldError> causes = {},
                      int retry_after_seconds = 0) {
  return ApiError(absl::StatusCode::kResourceExhausted, message,
                  {.reason = "TooManyRequests",
                   .http_code = 429,
                   .causes = std::move(causes),
                   .retry_after_seconds = retry_after_seconds});
}

bool IsReplacedFirst(const WriteContext& context, const Object& pod) {
  const Owner* owner = pod.controller();
  const Kind* kind =
      owner != nullptr ? BuiltInKinds().FindByName(owner->api_version, owner->kind) : nullptr;
  if (kind != &kinds::kReplicaSet && kind != &kinds::kReplicationController) return false;
  const ObjectPtr set = context.store.Latest(*kind, pod.ns(), owner->name);
  return set != nullptr && set->uid() == owner->uid && !set->terminating() &&
         set->Annotation(kReplaceFirstAnnotation) == "true" && IsPodReady(pod);
}

WritePlan PlanToAskForReplacement(const Object& pod, absl::Time now) {
  auto metadata = Object::Parsed<v1::ObjectMeta>(pod.metadata_bytes());
  metadata.mutable_annotations()->insert(
      {kEvictionAskedAnnotation, absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", now, absl::UTCTimeZone())});
  return {.bytes = wire::Set(pod.bytes(), {kMetadataField}, Encode(metadata)),
          .answer = TryAgain(
              "Cannot evict pod yet: it will be evicted once its replacement is available.")};
}

// What the eviction does to the budget, if it may go ahead.
absl::StatusOr<std::optional<WritePlan::Companion>> Charge(const ObjectPtr& object,
                                                           const Object& pod, absl::Time now) {
  auto budget = object->As<v1::PodDisruptionBudget>();
  v1::PodDisruptionBudgetStatus& status = *budget.mutable_status();
  const bool healthy_enough =
      status.desired_healthy() > 0 && status.current_healthy() >= status.desired_healthy();
  if (!IsPodReady(pod) &&
      (healthy_enough || budget.spec().unhealthy_pod_eviction_policy() == "AlwaysAllow")) {
    return std::nullopt;
  }
  const auto refusal = [&](const std::string& why, int retry_after_seconds = 0) {
    return TryAgain("Cannot evict pod as it would violate the pod's disruption budget.",
                    {{.reason = "DisruptionBudget",
                      .message = absl::StrCat("The disruption budget ", object->name(), why)}},
                    retry_after_seconds);
  };
  const v1::Condition* allowed = FindCondition(status.conditions(), kDisruptionAllowed);
  if (status.disruptions_allowed() <= 0 && allowed != nullptr && allowed->reason() == kSyncFailed) {
    return refusal(absl::StrCat(" allows no eviction, as ", allowed->message()));
  }
  if (status.observed_generation() < object->generation()) {
    return refusal(" has not been looked at since it changed", kStaleBudgetRetrySeconds);
  }
  if (status.disruptions_allowed() <= 0) {
    return refusal(absl::StrCat(" needs ", status.desired_healthy(), " healthy pods and has ",
                                status.current_healthy(), " currently"));
  }
  SetDisruptionsAllowed(status, status.disruptions_allowed() - 1, now);
  return WritePlan::Companion{object, Encode(budget)};
}

}  // namespace

absl::StatusOr<WritePlan> PlanEvict(const WriteContext& context, const Write::Evict& evict) {
  // An eviction is a creation, as far as the namespace is concerned.
  if (absl::Status status = CheckNamespaceIsOpen(context); !status.ok()) return status;
  const Object& pod = *context.current;
  const ConditionState evicted{"DisruptionTarget", kTrue, "EvictionByEvictionAPI",
                               "Eviction API: evicting"};
  const Object marked(kinds::kPod, WithPodCondition(pod, evicted, context.now));
  absl::StatusOr<WritePlan> plan = PodPolicy().PlanDelete(marked, evict.deletion, context.now);
  if (!plan.ok() || pod.terminating() || HasEnded(pod) || PhaseOf(pod) == kPending) return plan;
  if (context.caller.role != Identity::Role::kControllerManager && IsReplacedFirst(context, pod)) {
    if (context.write.dry_run) {
      return plan;  // Or else it would be told to try again for ever.
    }
    return PlanToAskForReplacement(pod, context.now);
  }

  std::vector<ObjectPtr> budgets = context.index.budgets.InNamespace(pod.ns());
  std::erase_if(budgets, [&](const ObjectPtr& budget) { return !Guards(*budget, pod); });
  if (budgets.empty()) return plan;
  if (budgets.size() > 1) {
    return ApiError(absl::StatusCode::kFailedPrecondition,
                    absl::StrCat("This pod has more than one PodDisruptionBudget (",
                                 budgets[0]->name(), " and ", budgets[1]->name(),
                                 "), which eviction does not support; narrow their selectors"),
                    {.http_code = 500});
  }
  auto charged = Charge(budgets[0], pod, context.now);
  if (!charged.ok()) return charged.status();
  plan->companion = *std::move(charged);
  return plan;
}

}  // namespace pinnace::api_server
