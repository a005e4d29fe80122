#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/string_view.h>

#include "services/controller-manager/workloads/plan.h"

namespace pinnace::controller_manager {

// Returns up to ten characters that stand for a template. A hash is stored, and is never computed
// again for a comparison, so a later release is free to hash differently.
std::string HashOf(const v1::PodTemplateSpec& pod_template, int collision_count);
// Joins a name and a hash, as in "web-5d8f7c9b4". A name that is too long for that is cut short.
std::string HashedName(absl::string_view name, absl::string_view hash);

// The ControllerRevisions of a DaemonSet or a StatefulSet, in the form that `kubectl rollout`
// reads.
class RevisionHistory {
 public:
  // Identifies some revisions, each by its name or by its hash.
  using RevisionIds = absl::flat_hash_set<absl::string_view>;

  // How templates are compared: `1Gi` and `1073741824` are one amount in two spellings.
  enum class Quantities { kByAmount, kBySpelling };

  // `hash_label` is the key of the label in which a revision has its hash.
  RevisionHistory(const WorkloadView& view, const char* hash_label,
                  Quantities quantities = Quantities::kByAmount);

  // Returns the revision that has `pod_template`. If that is one of the workload's own, `plan`
  // gives it the highest revision number. A revision of another owner, such as a deleted workload
  // of the same name, is used as it is for as long as it exists.
  //
  // Returns null if there is no such revision. `plan` then creates it or, if its name is taken by
  // another template, raises `status.collisionCount`.
  template <typename Status>
  ObjectPtr FindOrCreateLatest(const v1::PodTemplateSpec& pod_template, Status& status,
                               WorkloadPlan& plan) const {
    if (ObjectPtr owned = FindByTemplate(pod_template)) {
      RenumberAsNewest(*owned, plan);
      return owned;
    }
    const std::string hash = HashOf(pod_template, status.collision_count());
    const ObjectPtr& same_name =
        view_.Find(kinds::kControllerRevision, HashedName(view_.workload.name(), hash));
    if (same_name == nullptr) {
      CreateRevision(pod_template, hash, plan);
      return nullptr;
    }
    if (HasTemplate(*same_name, pod_template)) return same_name;
    status.set_collision_count(status.collision_count() + 1);
    plan.SetStatus(view_.workload, status);
    return nullptr;
  }

  // The workload's own revisions, the newest first.
  const std::vector<ObjectPtr>& all() const { return revisions_; }
  // Returns the workload's revision of that name, or null.
  ObjectPtr FindByName(absl::string_view name) const;
  // Returns the workload's other revisions that have the same data as `revision`.
  std::vector<ObjectPtr> DuplicatesOf(const Object& revision) const;
  // Returns the template in a revision's data, or nothing if the data is not a template.
  static std::optional<v1::PodTemplateSpec> TemplateIn(const Object& revision);

  bool IsAmong(const Object& revision, const RevisionIds& ids) const;
  // Deletes the revisions that are not `live`, except for the newest `keep` of them. A negative
  // `keep` keeps them all.
  void Truncate(const RevisionIds& live, int keep, WorkloadPlan& plan) const;

 private:
  ObjectPtr FindByTemplate(const v1::PodTemplateSpec& pod_template) const;
  bool HasTemplate(const Object& revision, const v1::PodTemplateSpec& pod_template) const;
  // Raises the number of `latest` above those of all revisions with other data, unless it is so
  // already.
  void RenumberAsNewest(const Object& latest, WorkloadPlan& plan) const;
  void CreateRevision(const v1::PodTemplateSpec& pod_template, const std::string& hash,
                      WorkloadPlan& plan) const;

  const WorkloadView& view_;
  const char* hash_label_;
  Quantities quantities_;
  std::vector<ObjectPtr> revisions_;  // The newest first.
};

}  // namespace pinnace::controller_manager
