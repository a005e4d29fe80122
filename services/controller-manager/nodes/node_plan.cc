#include "services/controller-manager/nodes/node_plan.h"

#include <string>

#include <absl/algorithm/container.h>

#include "libs/object/conditions.h"
#include "libs/object/times.h"
#include "libs/object/well_known.h"
#include "libs/views/node.h"
#include "libs/views/taints.h"

namespace pinnace::controller_manager {
namespace {

constexpr const char* kAgentConditions[] = {kReadyCondition, "MemoryPressure", "DiskPressure",
                                            "PIDPressure"};

// A NoSchedule taint that a node has for as long as one of its conditions has a certain status.
struct ConditionTaint {
  const char* condition;
  const char* status;
  const char* taint;
};

constexpr ConditionTaint kConditionTaints[] = {
    {kReadyCondition, kFalse, kNotReadyTaint},
    {kReadyCondition, kUnknown, kUnreachableTaint},
    {"MemoryPressure", kTrue, "node.kubernetes.io/memory-pressure"},
    {"DiskPressure", kTrue, "node.kubernetes.io/disk-pressure"},
    {"PIDPressure", kTrue, "node.kubernetes.io/pid-pressure"},
    {"NetworkUnavailable", kTrue, "node.kubernetes.io/network-unavailable"},
};

bool HasCondition(const v1::Node& node, const char* type, const char* status) {
  const v1::NodeCondition* condition = FindCondition(node.status().conditions(), type);
  return condition != nullptr && condition->status() == status;
}

// A node's taints, as they are edited.
class TaintList {
 public:
  TaintList(const v1::Node& node, absl::Time now)
      : taints_(node.spec().taints().begin(), node.spec().taints().end()), now_(now) {}

  bool Has(const char* key, const char* effect) const { return Find(key, effect) != taints_.end(); }

  void Set(const char* key, const char* effect, bool wanted) {
    if (Has(key, effect) == wanted) return;
    changed_ = true;
    if (!wanted) {
      taints_.erase(Find(key, effect));
      return;
    }
    v1::Taint& taint = taints_.emplace_back();
    taint.set_key(key);
    taint.set_effect(effect);
    *taint.mutable_time_added() = ToTimestamp(now_);
  }

  std::optional<std::vector<v1::Taint>> IfChanged() const {
    return changed_ ? std::optional(taints_) : std::nullopt;
  }

 private:
  std::vector<v1::Taint>::const_iterator Find(const char* key, const char* effect) const {
    return absl::c_find_if(taints_, [&](const v1::Taint& taint) {
      return taint.key() == key && taint.effect() == effect;
    });
  }

  std::vector<v1::Taint> taints_;
  absl::Time now_;
  bool changed_ = false;
};

}  // namespace

std::optional<v1::NodeStatus> PlanSilence(const v1::Node& node, absl::Time now) {
  std::optional<v1::NodeStatus> status;
  for (const char* type : kAgentConditions) {
    if (HasCondition(node, type, kUnknown)) continue;
    if (!status) status = node.status();
    auto& conditions = *status->mutable_conditions();
    if (FindCondition(conditions, type) != nullptr) {
      SetCondition(conditions,
                   {type, kUnknown, "NodeStatusUnknown", "Kubelet stopped posting node status."},
                   now);
    } else {
      v1::NodeCondition& added = SetCondition(
          conditions,
          {type, kUnknown, "NodeStatusNeverUpdated", "Kubelet never posted node status."}, now);
      *added.mutable_last_heartbeat_time() = node.metadata().creation_timestamp();
    }
  }
  return status;
}

std::optional<std::vector<v1::Taint>> PlanTaints(const v1::Node& node, EvictionPolicy policy,
                                                 absl::Time now) {
  TaintList taints(node, now);
  for (const ConditionTaint& row : kConditionTaints) {
    taints.Set(row.taint, kNoSchedule, HasCondition(node, row.condition, row.status));
  }
  taints.Set(kUnschedulableTaint, kNoSchedule, node.spec().unschedulable());

  const bool evicting =
      taints.Has(kNotReadyTaint, kNoExecute) || taints.Has(kUnreachableTaint, kNoExecute);
  const bool evict =
      policy == EvictionPolicy::kEvict || (policy == EvictionPolicy::kWait && evicting);
  for (const char* key : {kNotReadyTaint, kUnreachableTaint}) {
    taints.Set(key, kNoExecute, evict && taints.Has(key, kNoSchedule));
  }
  return taints.IfChanged();
}

}  // namespace pinnace::controller_manager
