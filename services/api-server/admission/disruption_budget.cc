// An eviction charges the pod's PodDisruptionBudget in the commit that deletes the pod, so two
// evictions cannot both take the budget's last disruption.
//
// If the pod's ReplicaSet or ReplicationController wants it replaced first, the pod is only marked,
// and the answer is "try again". The controller then starts another pod, and evicts the marked one
// when the new one is available.

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/object/conditions.h"
#include "libs/object/errors.h"
#include "libs/views/budgets.h"
#include "libs/views/metadata.h"
#include "libs/views/pod_status.h"
#include "libs/views/workloads.h"
#include "pinnace/v1/disruption_budget.pb.h"
#include "services/api-server/admission/plugins.h"

namespace pinnace::api_server {
namespace {

constexpr int kStaleBudgetRetrySeconds = 10;

absl::Status TooManyRequestsError(absl::string_view message, std::vector<FieldError> causes = {},
                                  int retry_after_seconds = 0) {
  return ApiError(absl::StatusCode::kResourceExhausted, message,
                  {.reason = "TooManyRequests",
                   .http_code = 429,
                   .causes = std::move(causes),
                   .retry_after_seconds = retry_after_seconds});
}

absl::Status BudgetViolationError(const Object& budget, absl::string_view why,
                                  int retry_after_seconds = 0) {
  const FieldError cause{.reason = "DisruptionBudget",
                         .message = absl::StrCat("The disruption budget ", budget.name(), why)};
  return TooManyRequestsError("Cannot evict pod as it would violate the pod's disruption budget.",
                              {cause}, retry_after_seconds);
}

// Whether the pod is ready, and its controller has opted in to replacing pods before they are
// evicted.
bool MustBeReplacedFirst(const WriteRequest& request, const Object& pod) {
  const Owner* owner = pod.controller();
  if (owner == nullptr) return false;
  const Kind* kind = request.catalog.built_in_kinds().FindByName(owner->api_version, owner->kind);
  if (kind != &kinds::kReplicaSet && kind != &kinds::kReplicationController) return false;
  const ObjectPtr set = request.store.Latest(*kind, pod.ns(), owner->name);
  if (set == nullptr || set->uid() != owner->uid || set->terminating()) return false;
  return set->Annotation(kReplaceFirstAnnotation) == "true" && IsPodReady(pod);
}

WritePlan PlanToAskForReplacement(const Object& pod, absl::Time now) {
  auto metadata = Object::Parsed<v1::ObjectMeta>(pod.metadata_bytes());
  // If the eviction was asked for before, the earlier time stays.
  metadata.mutable_annotations()->insert(
      {kEvictionAskedAnnotation, absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", now, absl::UTCTimeZone())});
  return {.bytes = WithMetadata(pod, metadata),
          .answer = TooManyRequestsError(
              "Cannot evict pod yet: it will be evicted once its replacement is available.")};
}

// Whether the budget lets a pod that is not ready be evicted without using up a disruption.
bool AllowsUnhealthyEviction(const v1::PodDisruptionBudget& budget) {
  if (budget.spec().unhealthy_pod_eviction_policy() == "AlwaysAllow") return true;
  const v1::PodDisruptionBudgetStatus& status = budget.status();
  return status.desired_healthy() > 0 && status.current_healthy() >= status.desired_healthy();
}

absl::Status CheckAllowsDisruption(const Object& budget,
                                   const v1::PodDisruptionBudgetStatus& status) {
  const bool is_used_up = status.disruptions_allowed() <= 0;
  const v1::Condition* allowed = FindCondition(status.conditions(), kDisruptionAllowed);
  if (is_used_up && allowed != nullptr && allowed->reason() == kSyncFailed) {
    return BudgetViolationError(budget,
                                absl::StrCat(" allows no eviction, as ", allowed->message()));
  }
  if (status.observed_generation() < budget.generation()) {
    return BudgetViolationError(budget, " has not been looked at since it changed",
                                kStaleBudgetRetrySeconds);
  }
  if (is_used_up) {
    return BudgetViolationError(
        budget, absl::StrCat(" needs ", status.desired_healthy(), " healthy pods and has ",
                             status.current_healthy(), " currently"));
  }
  return absl::OkStatus();
}

// Adds to `plan` what evicting `pod` does to its budget, or refuses the eviction.
absl::Status ChargeBudget(const ObjectPtr& stored_budget, const Object& pod, absl::Time now,
                          WritePlan& plan) {
  auto budget = stored_budget->As<v1::PodDisruptionBudget>();
  if (!IsPodReady(pod) && AllowsUnhealthyEviction(budget)) return absl::OkStatus();
  v1::PodDisruptionBudgetStatus& status = *budget.mutable_status();
  if (absl::Status allowed = CheckAllowsDisruption(*stored_budget, status); !allowed.ok()) {
    return allowed;
  }
  SetDisruptionsAllowed(status, status.disruptions_allowed() - 1, now);
  plan.companion = WritePlan::Companion{.before = stored_budget, .bytes = Encode(budget)};
  return absl::OkStatus();
}

class DisruptionBudget final : public AdmissionPlugin {
 public:
  explicit DisruptionBudget(const WriteIndex& index) : index_(index) {}

  bool Handles(const Kind& kind, Operation operation) const override {
    return &kind == &kinds::kPod && operation == Operation::kEvict;
  }

  absl::Status Settle(const WriteRequest& request, WritePlan& plan) const override {
    const Object& pod = *request.current;
    if (pod.terminating() || HasEnded(pod) || PhaseOf(pod) == kPending) return absl::OkStatus();

    const bool is_controller = request.caller.role == Identity::Role::kControllerManager;
    if (!is_controller && MustBeReplacedFirst(request, pod)) {
      // A dry run marks nothing, so it would be told to try again for ever. It succeeds instead.
      if (!request.write.dry_run) plan = PlanToAskForReplacement(pod, request.now);
      return absl::OkStatus();
    }

    std::vector<ObjectPtr> budgets = index_.disruption_budgets.InNamespace(pod.ns());
    std::erase_if(budgets, [&](const ObjectPtr& budget) { return !BudgetCoversPod(*budget, pod); });
    if (budgets.empty()) return absl::OkStatus();
    if (budgets.size() > 1) {
      return ApiError(absl::StatusCode::kFailedPrecondition,
                      absl::StrCat("This pod has more than one PodDisruptionBudget (",
                                   budgets[0]->name(), " and ", budgets[1]->name(),
                                   "), which eviction does not support; narrow their selectors"),
                      {.http_code = 500});
    }
    return ChargeBudget(budgets.front(), pod, request.now, plan);
  }

 private:
  const WriteIndex& index_;
};

}  // namespace

std::unique_ptr<AdmissionPlugin> NewDisruptionBudget(const WriteIndex& index) {
  return std::make_unique<DisruptionBudget>(index);
}

}  // namespace pinnace::api_server
