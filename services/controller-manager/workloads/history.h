#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "services/controller-manager/workloads/plan.h"

namespace pinnace {

// Up to ten characters that stand for a template. They are stored, and never worked out again to be
// compared, so a later release may hash differently.
std::string HashOf(const v1::PodTemplateSpec& pod_template, int collisions);
// "web-5d8f7c9b4", with the name cut short if need be.
std::string HashedName(absl::string_view name, absl::string_view hash);

// The ControllerRevisions of a DaemonSet or a StatefulSet, in the form that `kubectl rollout`
// reads.
class RevisionHistory {
 public:
  // `hash_label` is the key under which a revision shows its hash.
  RevisionHistory(const WorkloadView& view, const char* hash_label);

  // The revision with the workload's template, which is made the newest if it is not. If there is
  // none it is null, and the plan either makes it or, if its name is taken, raises
  // `status.collisionCount`.
  template <typename Status>
  ObjectPtr Latest(const v1::PodTemplateSpec& pod_template, Status& status,
                   WorkloadPlan& plan) const {
    if (ObjectPtr found = Promote(pod_template, plan)) return found;
    if (!Record(pod_template, status.collision_count(), plan)) {
      status.set_collision_count(status.collision_count() + 1);
      plan.SetStatus(view_.self, status);
    }
    return nullptr;
  }

  // Null if it has none of that name.
  ObjectPtr Named(absl::string_view name) const;
  static std::optional<v1::PodTemplateSpec> TemplateIn(const Object& revision);

  // Of the revisions whose names and hashes are not `in_use`, deletes all but the newest `limit`.
  void Trim(const absl::flat_hash_set<absl::string_view>& in_use, int limit,
            WorkloadPlan& plan) const;

 private:
  ObjectPtr Promote(const v1::PodTemplateSpec& pod_template, WorkloadPlan& plan) const;
  bool Record(const v1::PodTemplateSpec& pod_template, int collisions, WorkloadPlan& plan) const;

  const WorkloadView& view_;
  const char* hash_label_;
  std::vector<ObjectPtr> revisions_;  // The newest first.
};

}  // namespace pinnace
