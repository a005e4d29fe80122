#include "services/controller-manager/budgets/budget_plan.h"

#include <map>

#include <absl/strings/str_cat.h>

#include "libs/api/int_or_percent.h"
#include "libs/api/pod_phase.h"
#include "libs/api/workloads.h"

namespace pinnace {
namespace {

using Cache = absl::FunctionRef<const ObjectTable&(const Kind&)>;

// Null unless it exists and can be scaled.
ObjectPtr ScalableOwnerOf(const Object& object, Cache cache) {
  const Owner* owner = object.controller();
  const Kind* kind = owner != nullptr ? FindKind(owner->api_version, owner->kind) : nullptr;
  if (kind == nullptr || !kind->has_scale) return nullptr;
  const ObjectPtr& found = cache(*kind).Find(object.ns(), owner->name);
  return found != nullptr && found->uid() == owner->uid ? found : nullptr;
}

absl::StatusOr<int> ReplicasBehind(const ObjectTable& pods, Cache cache) {
  std::map<absl::string_view, ObjectPtr> owners;  // By the uid that pods name.
  std::map<absl::string_view, int> replicas;      // By the uid of the topmost.
  for (const auto& [key, pod] : pods) {
    const Owner* named = pod->controller();
    if (named == nullptr || owners.contains(named->uid)) continue;
    ObjectPtr& owner = owners[named->uid] = ScalableOwnerOf(*pod, cache);
    if (owner == nullptr) {
      return absl::NotFoundError(
          absl::StrCat("the ", named->kind, " of the pod ", key.name,
                       " has no replicas to measure against; give minAvailable as a number"));
    }
    if (ObjectPtr deployment = ScalableOwnerOf(*owner, cache)) owner = std::move(deployment);
    replicas[owner->uid()] = ReplicasOf(*owner);
  }
  int64_t sum = 0;
  for (const auto& [uid, count] : replicas) sum += count;
  return static_cast<int>(std::min<int64_t>(sum, INT32_MAX));
}

}  // namespace

v1::PodDisruptionBudgetStatus StatusOfBudget(const Object& object, const ObjectTable& pods,
                                             Cache cache, absl::Time now) {
  const auto budget = object.As<v1::PodDisruptionBudget>();
  const v1::PodDisruptionBudgetSpec& spec = budget.spec();
  v1::PodDisruptionBudgetStatus status = budget.status();
  status.set_observed_generation(object.generation());
  status.clear_disrupted_pods();

  absl::StatusOr<int> expected = spec.has_min_available() ? static_cast<int>(pods.size()) : 0;
  if (spec.has_max_unavailable() || PercentIn(spec.min_available()))
    expected = ReplicasBehind(pods, cache);
  if (!expected.ok()) {
    status.set_disruptions_allowed(0);
    SetCondition(*status.mutable_conditions(),
                 {kDisruptionAllowed, kFalse, "SyncFailed", expected.status().message()}, now)
        .set_observed_generation(object.generation());
    return status;
  }
  int healthy = 0;
  for (const auto& [key, pod] : pods) healthy += !pod->terminating() && IsPodReady(*pod) ? 1 : 0;
  const int desired =
      spec.has_max_unavailable()
          ? std::max(0, *expected - CountOutOf(spec.max_unavailable(), *expected, Rounding::kUp))
          : CountOutOf(spec.min_available(), *expected, Rounding::kUp);
  status.set_expected_pods(*expected);
  status.set_current_healthy(healthy);
  status.set_desired_healthy(desired);
  SetDisruptionsAllowed(status, *expected > 0 ? std::max(0, healthy - desired) : 0, now);
  return status;
}

}  // namespace pinnace
