#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/resource_rules.h"
#include "libs/kinds/common/subresources.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/kinds/core/pod_defaults.h"
#include "libs/kinds/core/pod_preparation.h"
#include "libs/kinds/core/pod_summary.h"
#include "libs/kinds/core/pod_validation.h"
#include "libs/kinds/core/pod_warnings.h"
#include "libs/object/conditions.h"
#include "libs/object/equality.h"
#include "libs/views/pod_status.h"
#include "libs/views/qos.h"
#include "pinnace/v1/subresources.pb.h"

namespace pinnace {
namespace {

std::string RestartsCell(const PodSummary& summary, absl::Time now) {
  if (summary.restarts == 0 || !IsSet(summary.last_restart)) return absl::StrCat(summary.restarts);
  return absl::StrCat(summary.restarts, " (", AgeCell(summary.last_restart, now), " ago)");
}

std::string ReadinessGatesCell(const v1::Pod& pod) {
  const auto& gates = pod.spec().readiness_gates();
  if (gates.empty()) return kNoneCell;
  const auto passed = absl::c_count_if(gates, [&](const v1::PodReadinessGate& gate) {
    return IsConditionTrue(pod.status().conditions(), gate.condition_type());
  });
  return absl::StrCat(passed, "/", gates.size());
}

// Gives a new pod its initial status. As in Kubernetes, the QoS class is all that
// survives of a status that was sent.
void SetInitialStatus(v1::Pod& pod) {
  v1::PodStatus& status = *pod.mutable_status();
  const std::string qos_class = status.qos_class();
  status.Clear();
  status.set_phase(kPending);
  status.set_qos_class(qos_class.empty() ? std::string(QosClassOf(pod.spec())) : qos_class);
  if (pod.spec().scheduling_gates().empty()) return;
  v1::PodCondition& gated = *status.add_conditions();
  gated.set_type("PodScheduled");
  gated.set_status(kFalse);
  gated.set_reason("SchedulingGated");
  gated.set_message("Scheduling is blocked due to non-empty scheduling gates");
  if (pod.metadata().has_creation_timestamp()) {
    *gated.mutable_last_transition_time() = pod.metadata().creation_timestamp();
  }
}

class PodRules final : public TypedRules<v1::Pod> {
  void SetDefaults(v1::Pod& pod) const override { DefaultPod(pod); }

  void PrepareForCreate(v1::Pod& pod) const override {
    pod.mutable_metadata()->set_generation(1);
    DropDisabledFields(*pod.mutable_spec());
    MergeLabelKeys(pod);
    CopyAppArmorAnnotationsToFields(pod);
    SetInitialStatus(pod);
  }

  void PrepareForUpdate(v1::Pod& pod, const v1::Pod& /*old*/) const override {
    DropDisabledFields(*pod.mutable_spec());
  }

  bool SpecChanged(const v1::Pod& pod, const v1::Pod& old) const override {
    return !SemanticallyEqual(pod.spec(), old.spec());
  }

  void Validate(const v1::Pod& pod, FieldErrors& errors) const override {
    ValidatePod(pod, errors);
  }

  void ValidateUpdate(const v1::Pod& pod, const v1::Pod& old, FieldErrors& errors) const override {
    ValidatePodUpdate(pod, old, errors);
  }

  void ValidateStatus(const v1::Pod& pod, const v1::Pod& old, FieldErrors& errors) const override {
    ValidatePodStatus(pod, old, errors);
  }

  void Warn(const v1::Pod& pod, std::vector<std::string>& warnings) const override {
    WarnIfNameIsNotDnsLabel(pod.metadata(), warnings);
    WarnOfPod(pod.metadata(), pod.spec(), FieldPath("metadata"), FieldPath("spec"), warnings);
  }

  std::vector<Column> Columns() const override {
    return {
        kNameColumn,
        {"Ready", "How many of its containers are ready."},
        {"Status", "Its phase, or what holds it up."},
        {"Restarts", "How often its containers have restarted, and when one last did."},
        kAgeColumn,
        {.name = "IP", .description = "Its address.", .wide = true},
        {.name = "Node", .description = "The node that it is bound to.", .wide = true},
        {.name = "Nominated Node",
         .description = "The node where room is being made for it.",
         .wide = true},
        {.name = "Readiness Gates",
         .description = "How many of its readiness gates are open.",
         .wide = true},
    };
  }

  std::vector<std::string> Cells(const v1::Pod& pod, absl::Time now) const override {
    const PodSummary summary = SummarizePod(pod);
    return {
        pod.metadata().name(),
        absl::StrCat(summary.ready, "/", summary.containers),
        summary.status,
        RestartsCell(summary, now),
        AgeCell(pod.metadata().creation_timestamp(), now),
        CellOr(pod.status().pod_ip(), kNoneCell),
        CellOr(pod.spec().node_name(), kNoneCell),
        CellOr(pod.status().nominated_node_name(), kNoneCell),
        ReadinessGatesCell(pod),
    };
  }
};

}  // namespace

KindVersion ServePod() {
  using Handler = SubresourceRow::Handler;
  static const PodRules rules;
  return {
      .kind = kinds::kPod,
      .rules = rules,
      .short_names = {"po"},
      .categories = {"all"},
      .selectable_fields =
          {
              {"spec.nodeName", {kSpecField, v1::PodSpec::kNodeNameFieldNumber}},
              {"spec.restartPolicy", {kSpecField, v1::PodSpec::kRestartPolicyFieldNumber}},
              {"spec.schedulerName", {kSpecField, v1::PodSpec::kSchedulerNameFieldNumber}},
              {"spec.serviceAccountName",
               {kSpecField, v1::PodSpec::kServiceAccountNameFieldNumber}},
              {"spec.hostNetwork",
               {kSpecField, v1::PodSpec::kHostNetworkFieldNumber},
               SelectableField::Type::kBool},
              {"status.phase", {kStatusField, v1::PodStatus::kPhaseFieldNumber}},
              {"status.podIP", {kStatusField, v1::PodStatus::kPodIpFieldNumber}},
              {"status.nominatedNodeName",
               {kStatusField, v1::PodStatus::kNominatedNodeNameFieldNumber}},
          },
      .indexed_field = {"spec.nodeName", &Object::node_name},
      .subresources =
          {
              {.name = "attach",
               .verbs = {"create", "get"},
               .stream_kind = "PodAttachOptions",
               .handler = Handler::kAttach},
              {.name = "binding",
               .verbs = {"create"},
               .body = SchemaOfMessage<v1::Binding>,
               .handler = Handler::kBind},
              {.name = "eviction",
               .verbs = {"create"},
               .body = SchemaOfMessage<v1::Eviction>,
               .handler = Handler::kEvict},
              {.name = "exec",
               .verbs = {"create", "get"},
               .stream_kind = "PodExecOptions",
               .handler = Handler::kExec},
              {.name = "log", .verbs = {"get"}, .stream_kind = "Pod", .handler = Handler::kLog},
              {.name = "portforward",
               .verbs = {"create", "get"},
               .stream_kind = "PodPortForwardOptions",
               .handler = Handler::kPortForward},
              StatusSubresource(),
          },
      .status_reset_metadata = {"ownerReferences"},
  };
}

}  // namespace pinnace
