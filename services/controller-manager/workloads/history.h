#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/string_view.h>

#include "services/controller-manager/workloads/plan.h"

namespace pinnace::controller_manager {

// Up to ten characters that stand for a template. They are stored, and never worked out again to be
// compared, so a later release may hash differently.
std::string HashOf(const v1::PodTemplateSpec& pod_template, int collisions);
// "web-5d8f7c9b4", with the name cut short if need be.
std::string HashedName(absl::string_view name, absl::string_view hash);

// The ControllerRevisions of a DaemonSet or a StatefulSet, in the form that `kubectl rollout`
// reads.
class RevisionHistory {
 public:
  // The names or the hashes of some revisions.
  using Marks = absl::flat_hash_set<absl::string_view>;

  // How templates are compared: `1Gi` and `1073741824` are one amount in two spellings.
  enum class Quantities { kByAmount, kBySpelling };

  // `hash_label` is the key under which a revision shows its hash.
  RevisionHistory(const WorkloadView& view, const char* hash_label,
                  Quantities quantities = Quantities::kByAmount);

  // The revision with the workload's template, which is given the highest number if it lacks it.
  // One that belongs to someone else, such as a deleted namesake, serves for as long as it exists.
  //
  // If there is none it is null, and the plan either makes it or, if another template has its name,
  // raises `status.collisionCount`.
  template <typename Status>
  ObjectPtr Latest(const v1::PodTemplateSpec& pod_template, Status& status,
                   WorkloadPlan& plan) const {
    if (ObjectPtr own = Holding(pod_template)) {
      Promote(*own, plan);
      return own;
    }
    const std::string hash = HashOf(pod_template, status.collision_count());
    const ObjectPtr& namesake =
        view_.Find(kinds::kControllerRevision, HashedName(view_.workload.name(), hash));
    if (namesake == nullptr) {
      Record(pod_template, hash, plan);
    } else if (Holds(*namesake, pod_template)) {
      return namesake;
    } else {
      status.set_collision_count(status.collision_count() + 1);
      plan.SetStatus(view_.workload, status);
    }
    return nullptr;
  }

  // The workload's own revisions, the newest first.
  const std::vector<ObjectPtr>& all() const { return revisions_; }
  // Each of these two is null if the workload has no such revision.
  ObjectPtr Named(absl::string_view name) const;
  ObjectPtr Holding(const v1::PodTemplateSpec& pod_template) const;
  // The workload's other revisions that have the same data.
  std::vector<ObjectPtr> DuplicatesOf(const Object& revision) const;
  static std::optional<v1::PodTemplateSpec> TemplateIn(const Object& revision);

  bool IsAmong(const Object& revision, const Marks& marks) const;
  // Of the revisions that are not `live`, deletes all but the newest `keep`. A negative number
  // keeps them all.
  void Truncate(const Marks& live, int keep, WorkloadPlan& plan) const;

 private:
  bool Holds(const Object& revision, const v1::PodTemplateSpec& pod_template) const;
  void Promote(const Object& latest, WorkloadPlan& plan) const;
  void Record(const v1::PodTemplateSpec& pod_template, const std::string& hash,
              WorkloadPlan& plan) const;

  const WorkloadView& view_;
  const char* hash_label_;
  Quantities quantities_;
  std::vector<ObjectPtr> revisions_;  // The newest first.
};

}  // namespace pinnace::controller_manager
