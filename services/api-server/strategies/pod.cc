// Graceful deletion, binding and eviction. None of them parses the pod's spec.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include <absl/strings/str_cat.h>

#include "libs/object/conditions.h"
#include "libs/object/errors.h"
#include "libs/object/names.h"
#include "libs/object/wire.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/pod.pb.h"
#include "services/api-server/strategies/strategy.h"
#include "services/api-server/write/deletion.h"

namespace pinnace::api_server {
namespace {

int64_t GraceSecondsOf(const Object& pod, std::optional<int64_t> requested) {
  // A pod that no node is running has nothing to wait for.
  if (pod.node_name().empty() || HasEnded(pod)) return 0;
  constexpr int kGracePeriod = v1::PodSpec::kTerminationGracePeriodSecondsFieldNumber;
  const auto in_spec = static_cast<int64_t>(wire::Find(pod.spec_bytes(), {kGracePeriod}).varint);
  return requested.value_or(in_spec);
}

WritePlan PlanPodDeletion(const Object& pod, const Write::Delete& options, absl::Time now) {
  const DeletionTerms terms{.grace_seconds = GraceSecondsOf(pod, options.grace_seconds)};
  return PlanDeletion(pod, options, terms, now);
}

// Returns the pod's bytes with `condition`, which the server states for no generation in
// particular.
std::string WithPodCondition(const Object& pod, const ConditionState& condition, absl::Time now) {
  auto status = Object::Parsed<v1::PodStatus>(pod.status_bytes());
  v1::PodCondition& stated = SetCondition(*status.mutable_conditions(), condition, now);
  stated.clear_observed_generation();
  return wire::Set(pod.bytes(), {kStatusField}, Encode(status));
}

absl::Status ValidateBindingTarget(const Object& pod, absl::string_view node) {
  const FieldPath path("target.name");
  FieldErrors errors;
  if (node.empty()) {
    errors.Required(path);
  } else if (const absl::string_view problem = CheckDnsSubdomain(node); !problem.empty()) {
    errors.Invalid(path, node, problem);
  }
  return errors.empty() ? absl::OkStatus() : InvalidError(kinds::kPod, pod.name(), errors);
}

// Returns why the pod cannot be bound, or the empty string if it can.
std::string WhyNotBindable(const Object& pod) {
  if (pod.terminating()) return "is being deleted, cannot be assigned to a host";
  if (!pod.node_name().empty()) {
    return absl::StrCat("is already assigned to node \"", pod.node_name(), "\"");
  }
  const bool is_gated =
      wire::Find(pod.spec_bytes(), {v1::PodSpec::kSchedulingGatesFieldNumber}).number != 0;
  return is_gated ? "has non-empty .spec.schedulingGates" : "";
}

absl::StatusOr<WritePlan> PlanBind(const Object& pod, const Write::Bind& bind, absl::Time now) {
  if (absl::Status status = ValidateBindingTarget(pod, bind.node); !status.ok()) return status;
  if (const std::string why = WhyNotBindable(pod); !why.empty()) {
    return ApiError(
        absl::StatusCode::kAborted,
        absl::StrCat("Operation cannot be fulfilled on pods/binding \"", pod.name(), "\": pod ",
                     pod.name(), " ", why),
        {.reason = "Conflict", .http_code = 409, .kind = "pods/binding", .name = pod.key().name});
  }
  constexpr int kNodeName[] = {kSpecField, v1::PodSpec::kNodeNameFieldNumber};
  const std::string scheduled = WithPodCondition(pod, {"PodScheduled", kTrue}, now);
  return WritePlan{.bytes = wire::Set(scheduled, kNodeName, bind.node)};
}

// Plans to delete the pod with the DisruptionTarget condition. The admission plugin
// DisruptionBudget then decides whether the plan may go ahead.
WritePlan PlanEviction(const Object& pod, const Write::Evict& evict, absl::Time now) {
  const ConditionState evicted{"DisruptionTarget", kTrue, "EvictionByEvictionAPI",
                               "Eviction API: evicting"};
  const Object marked(kinds::kPod, WithPodCondition(pod, evicted, now));
  return PlanPodDeletion(marked, evict.deletion, now);
}

class PodKindStrategy final : public KindStrategy {
  WritePlan PlanDelete(const WriteRequest& request, const Write::Delete& options) const override {
    return PlanPodDeletion(*request.current, options, request.now);
  }

  absl::StatusOr<WritePlan> PlanAction(const WriteRequest& request) const override {
    if (const auto* bind = std::get_if<Write::Bind>(&request.write.action)) {
      return PlanBind(*request.current, *bind, request.now);
    }
    if (const auto* evict = std::get_if<Write::Evict>(&request.write.action)) {
      return PlanEviction(*request.current, *evict, request.now);
    }
    return KindStrategy::PlanAction(request);
  }
};

}  // namespace

const KindStrategy& PodStrategy() {
  static const PodKindStrategy strategy;
  return strategy;
}

}  // namespace pinnace::api_server
