#include "services/controller-manager/budgets/budget_plan.h"

#include <algorithm>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>

#include "libs/object/int_or_percent.h"
#include "libs/views/pod_status.h"
#include "libs/views/workloads.h"
#include "services/controller-manager/budgets/expected_scale.h"

namespace pinnace::controller_manager {
namespace {

// How long after an eviction the pod's deletion is still expected. Meanwhile the pod does not count
// as healthy.
constexpr absl::Duration kDeletionTimeout = absl::Minutes(2);

// Returns whether the budget is measured against workloads' replicas, and not against its pods.
bool MeasuresReplicas(const v1::PodDisruptionBudgetSpec& spec) {
  return spec.has_max_unavailable() || PercentIn(spec.min_available()).has_value();
}

absl::StatusOr<int> ExpectedPods(const v1::PodDisruptionBudgetSpec& spec, const ObjectTable& pods,
                                 const CacheView& cache) {
  if (MeasuresReplicas(spec)) return ExpectedScale(pods, cache);
  return spec.has_min_available() ? static_cast<int>(pods.size()) : 0;
}

int DesiredHealthy(const v1::PodDisruptionBudgetSpec& spec, int expected) {
  if (!spec.has_max_unavailable()) return CountOutOf(spec.min_available(), expected, Rounding::kUp);
  return std::max(0, expected - CountOutOf(spec.max_unavailable(), expected, Rounding::kUp));
}

void FailSync(absl::string_view why, absl::Time now, BudgetPlan& plan) {
  v1::PodDisruptionBudgetStatus& status = plan.status;
  status.set_disruptions_allowed(0);
  SetCondition(*status.mutable_conditions(), {kDisruptionAllowed, kFalse, kSyncFailed, why}, now)
      .set_observed_generation(status.observed_generation());
  plan.events.push_back({"CalculateExpectedPodCountFailed",
                         absl::StrCat("Cannot tell how many pods to expect: ", why)});
}

// Keeps in status.disruptedPods only the pods whose deletion may still come.
void PruneDisruptedPods(const Object& budget, const ObjectTable& pods, absl::Time now,
                        BudgetPlan& plan) {
  if (plan.status.disrupted_pods().empty()) return;
  const auto listed = plan.status.disrupted_pods();
  plan.status.clear_disrupted_pods();
  for (const auto& [key, pod] : pods) {
    const auto entry = listed.find(key.name);
    if (entry == listed.end() || pod->terminating()) continue;
    const absl::Duration wait = FromTimestamp(entry->second) + kDeletionTimeout - now;
    if (wait > absl::ZeroDuration()) {
      plan.status.mutable_disrupted_pods()->insert(*entry);
      plan.again_after = std::min(wait, plan.again_after.value_or(wait));
    } else {
      plan.events.push_back(
          {.reason = "NotDeleted",
           .message = absl::StrCat("The disruption budget ", budget.name(),
                                   " has waited in vain for this pod to be deleted"),
           .pod = pod});
    }
  }
}

int CountHealthy(const ObjectTable& pods, const v1::PodDisruptionBudgetStatus& status) {
  int healthy = 0;
  for (const auto& [key, pod] : pods) {
    const bool disrupted = pod->terminating() || status.disrupted_pods().contains(key.name);
    if (!disrupted && IsPodReady(*pod)) ++healthy;
  }
  return healthy;
}

}  // namespace

BudgetPlan PlanBudget(const Object& budget, const ObjectTable& pods, const CacheView& cache,
                      absl::Time now) {
  const auto spec = Object::Parsed<v1::PodDisruptionBudgetSpec>(budget.spec_bytes());
  BudgetPlan plan{.status = Object::Parsed<v1::PodDisruptionBudgetStatus>(budget.status_bytes())};
  if (pods.empty()) plan.events.push_back({"NoPods", "No matching pods found", /*warning=*/false});

  const absl::StatusOr<int> expected = ExpectedPods(spec, pods, cache);
  if (!expected.ok()) {
    FailSync(expected.status().message(), now, plan);
    return plan;
  }
  const auto is_unmanaged = [](const auto& entry) { return entry.second->controller() == nullptr; };
  if (MeasuresReplicas(spec) && absl::c_any_of(pods, is_unmanaged)) {
    plan.events.push_back({"UnmanagedPods",
                           "Some of the selected pods have no controller, so they are not among "
                           "the expected pods; give minAvailable as a number to count them"});
  }
  PruneDisruptedPods(budget, pods, now, plan);

  v1::PodDisruptionBudgetStatus& status = plan.status;
  status.set_observed_generation(budget.generation());
  status.set_expected_pods(*expected);
  status.set_desired_healthy(DesiredHealthy(spec, *expected));
  status.set_current_healthy(CountHealthy(pods, status));
  const int spare = std::max(0, status.current_healthy() - status.desired_healthy());
  SetDisruptionsAllowed(status, *expected > 0 ? spare : 0, now);
  return plan;
}

}  // namespace pinnace::controller_manager
