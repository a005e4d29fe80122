#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/api/conditions.h"
#include "libs/api/pod_phase.h"
#include "libs/api/rules/cells.h"
#include "libs/api/rules/metadata.h"
#include "libs/api/rules/pod_defaults.h"
#include "libs/api/rules/pod_summary.h"
#include "libs/api/rules/pod_validation.h"
#include "libs/api/rules/pod_warnings.h"
#include "libs/api/rules/resource_rules.h"
#include "libs/api/rules/rules.h"
#include "libs/api/rules/typed_rules.h"

namespace pinnace {
namespace {

std::string RestartsCell(const PodSummary& summary, absl::Time now) {
  if (summary.restarts == 0 || !IsSet(summary.last_restart)) return absl::StrCat(summary.restarts);
  return absl::StrCat(summary.restarts, " (", AgeCell(summary.last_restart, now), " ago)");
}

std::string ReadinessGatesCell(const v1::Pod& pod) {
  const auto& gates = pod.spec().readiness_gates();
  if (gates.empty()) return kNoneCell;
  const auto open = absl::c_count_if(gates, [&](const v1::PodReadinessGate& gate) {
    return IsConditionTrue(pod.status().conditions(), gate.condition_type());
  });
  return absl::StrCat(open, "/", gates.size());
}

class PodKindRules final : public TypedRules<v1::Pod> {
  void Default(v1::Pod& pod) const override { DefaultPod(pod); }

  void Initialize(v1::Pod& pod) const override {
    pod.mutable_metadata()->set_generation(1);
    DropGatedFields(*pod.mutable_spec());
    MergeLabelKeys(pod);
    AdoptAppArmorAnnotations(pod);
    v1::PodStatus& status = *pod.mutable_status();
    // As in Kubernetes, the class of service is all that survives of a status that was sent.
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

  void CarryOver(v1::Pod& pod, const v1::Pod& /*old*/) const override {
    DropGatedFields(*pod.mutable_spec());
  }

  bool IsNewGeneration(const v1::Pod& pod, const v1::Pod& old) const override {
    return !SameMessage(pod.spec(), old.spec());
  }

  void Check(const v1::Pod& pod, FieldErrors& errors) const override { ValidatePod(pod, errors); }

  void CheckUpdate(const v1::Pod& pod, const v1::Pod& old, FieldErrors& errors) const override {
    ValidatePodUpdate(pod, old, errors);
  }

  void CheckStatus(const v1::Pod& pod, const v1::Pod& old, FieldErrors& errors) const override {
    ValidatePodStatus(pod, old, errors);
  }

  void Advise(const v1::Pod& pod, std::vector<std::string>& warnings) const override {
    WarnOfUnfitHostName(pod.metadata(), warnings);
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

  std::vector<std::string> Row(const v1::Pod& pod, absl::Time now) const override {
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

const KindRules& PodRules() {
  static const PodKindRules rules;
  return rules;
}

}  // namespace pinnace
