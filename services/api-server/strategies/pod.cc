#include "services/api-server/registry/pods.h"

#include <absl/strings/str_cat.h>

#include "libs/kinds/core/pod_admission.h"
#include "libs/object/conditions.h"
#include "libs/object/errors.h"
#include "libs/object/names.h"
#include "libs/object/wire.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/pod.pb.h"
#include "services/api-server/registry/deletion.h"
#include "services/api-server/registry/write_index.h"

namespace pinnace::api_server {
namespace {

// A pod that no node is running has nothing to wait for.
int64_t GraceSecondsOf(const Object& pod, std::optional<int64_t> requested) {
  if (pod.node_name().empty() || HasEnded(pod)) return 0;
  const wire::Field own =
      wire::Find(pod.spec_bytes(), {v1::PodSpec::kTerminationGracePeriodSecondsFieldNumber});
  return requested.value_or(static_cast<int64_t>(own.varint));
}

class PodLifecycle final : public KindPolicy {
  absl::Status AdmitCreate(const WriteContext& context, Message& object) const override {
    auto& pod = static_cast<v1::Pod&>(object);
    AddDefaultTolerations(*pod.mutable_spec(),
                          absl::ToInt64Seconds(context.options.eviction_delay));
    return ResolvePriority(
        pod, FindPriorityClass(context.index.priority_classes, pod.spec().priority_class_name()));
  }

  absl::Status AdmitUpdate(const WriteContext& context, Message& object,
                           const Message& old) const override {
    v1::PodSpec& spec = *static_cast<v1::Pod&>(object).mutable_spec();
    AddDefaultTolerations(spec, absl::ToInt64Seconds(context.options.eviction_delay));
    KeepPriority(spec, static_cast<const v1::Pod&>(old).spec());
    return absl::OkStatus();
  }

  // A status write cannot change who owns the pod, nor drop what it may not know of.
  void AdmitStatus(Message& object, const Message& old) const override {
    auto& pod = static_cast<v1::Pod&>(object);
    const auto& before = static_cast<const v1::Pod&>(old);
    *pod.mutable_metadata()->mutable_owner_references() = before.metadata().owner_references();
    v1::PodStatus& status = *pod.mutable_status();
    if (status.qos_class().empty()) status.set_qos_class(before.status().qos_class());
    if (status.observed_generation() == 0) {
      status.set_observed_generation(before.status().observed_generation());
    }
  }

  absl::StatusOr<WritePlan> PlanDelete(const Object& pod, const Write::Delete& options,
                                       absl::Time now) const override {
    return PlanDeletion(pod, options, {.grace_seconds = GraceSecondsOf(pod, options.grace_seconds)},
                        now);
  }
};

// Empty if it can be.
std::string WhyNotBindable(const Object& pod) {
  if (pod.terminating()) return "is being deleted, cannot be assigned to a host";
  if (!pod.node_name().empty()) {
    return absl::StrCat("is already assigned to node \"", pod.node_name(), "\"");
  }
  if (wire::Find(pod.spec_bytes(), {v1::PodSpec::kSchedulingGatesFieldNumber}).number != 0) {
    return "has non-empty .spec.schedulingGates";
  }
  return {};
}

absl::Status ValidateTarget(const Object& pod, absl::string_view node) {
  const FieldPath path("target.name");
  FieldErrors errors;
  if (node.empty()) {
    errors.Required(path);
  } else if (const absl::string_view problem = CheckDnsSubdomain(node); !problem.empty()) {
    errors.Invalid(path, node, problem);
  }
  return errors.empty() ? absl::OkStatus() : InvalidError(kinds::kPod, pod.name(), errors);
}

}  // namespace

const KindPolicy& PodPolicy() {
  static const PodLifecycle kPolicy;
  return kPolicy;
}

absl::StatusOr<WritePlan> PlanBind(const Object& pod, const Write::Bind& bind, absl::Time now) {
  if (absl::Status status = ValidateTarget(pod, bind.node); !status.ok()) return status;
  if (const std::string why = WhyNotBindable(pod); !why.empty()) {
    return ApiError(
        absl::StatusCode::kAborted,
        absl::StrCat("Operation cannot be fulfilled on pods/binding \"", pod.name(), "\": pod ",
                     pod.name(), " ", why),
        {.reason = "Conflict", .http_code = 409, .kind = "pods/binding", .name = pod.key().name});
  }
  return WritePlan{wire::Set(WithPodCondition(pod, {"PodScheduled", kTrue}, now),
                             {kSpecField, v1::PodSpec::kNodeNameFieldNumber}, bind.node)};
}

std::string WithPodCondition(const Object& pod, const ConditionState& condition, absl::Time now) {
  auto status = Object::Parsed<v1::PodStatus>(pod.status_bytes());
  SetCondition(*status.mutable_conditions(), condition, now).clear_observed_generation();
  return wire::Set(pod.bytes(), {kStatusField}, Encode(status));
}

}  // namespace pinnace::api_server
