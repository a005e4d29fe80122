#include "services/controller-manager/deployments/deployment_plan.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/selector.h"
#include "libs/views/pod_status.h"
#include "libs/views/workloads.h"
#include "services/controller-manager/deployments/annotations.h"
#include "services/controller-manager/deployments/deployment_status.h"
#include "services/controller-manager/deployments/parsed_deployment.h"
#include "services/controller-manager/deployments/replica_sets.h"
#include "services/controller-manager/deployments/rollback.h"
#include "services/controller-manager/deployments/rollout.h"
#include "services/controller-manager/shared/edits.h"
#include "services/controller-manager/workloads/history.h"

namespace pinnace::controller_manager {
namespace {

std::vector<WorkloadPlan::Event> ScalingEvents(int from, int to) {
  if (from == to) return {};
  const char* direction = to > from ? "up" : "down";
  return {{"ScalingReplicaSet",
           absl::StrCat("Scaled ", direction, " replica set $0 from ", from, " to ", to)}};
}

Rollout RolloutOf(const ParsedDeployment& deployment, const std::vector<OwnedReplicaSet>& sets) {
  Rollout rollout = Rollout::Of(deployment.replicas(), deployment.strategy());
  for (const OwnedReplicaSet& set : sets) {
    if (set.is_new) rollout.new_set = rollout.sets.size();
    rollout.sets.push_back(set.Counts());
  }
  return rollout;
}

class DeploymentPlanner {
 public:
  explicit DeploymentPlanner(const WorkloadView& view)
      : view_(view),
        deployment_(view.workload),
        sets_(ReadReplicaSets(view.workload, view.Owned(kinds::kReplicaSet))),
        new_set_(FindNewReplicaSet(sets_)),
        rollout_(RolloutOf(deployment_, sets_)),
        rollback_to_(RollbackRevisionOf(view.workload)) {}

  WorkloadPlan Plan() && {
    if (view_.workload.terminating()) {
      SyncStatusOnly();
    } else if (rollback_to_ && !deployment_.paused()) {
      RollBack(*rollback_to_);
    } else if (deployment_.paused() || rollout_.IsScalingEvent()) {
      ScaleWithoutRollingOut();
    } else if (rollout_.rolling) {
      RolloutRolling();
    } else {
      RolloutRecreate();
    }
    return std::move(plan_);
  }

 private:
  // Which ReplicaSets get the annotations desired-replicas and max-replicas brought up to date.
  enum class Annotate { kResizedSets, kResizedAndActiveSets };

  void SyncStatusOnly() {
    if (new_set_ != nullptr) SyncNewReplicaSet();
    WriteStatus(CalculateStatus());
  }

  // The template that is given up must stay in the history. So the rollback waits until the new
  // ReplicaSet exists, and has its revision and annotations.
  void RollBack(int64_t revision) {
    if (new_set_ == nullptr) {
      CreateNewReplicaSet();
      return;
    }
    SyncNewReplicaSet();
    if (plan_.actions.empty()) PlanRollback(view_.workload, sets_, revision, plan_);
  }

  void ScaleWithoutRollingOut() {
    const auto active_sets = absl::c_count_if(
        sets_, [](const OwnedReplicaSet& set) { return set.settings.replicas > 0; });
    const bool mid_rollout = rollout_.rolling && active_sets > 1;
    const Annotate annotate = rollout_.IsScalingEvent() || mid_rollout
                                  ? Annotate::kResizedAndActiveSets
                                  : Annotate::kResizedSets;
    ScaleReplicaSets(ScaledSizes(rollout_), annotate);
    FinishSync();
  }

  void RolloutRolling() {
    if (new_set_ == nullptr) {
      CreateNewReplicaSet();
      return;
    }
    // A step that was based on a stale status could exceed the rollout's bounds.
    ScaleReplicaSets(AllSetsAreObserved() ? NextSizes(rollout_) : rollout_.Sizes(),
                     Annotate::kResizedSets);
    FinishSync();
  }

  void RolloutRecreate() {
    const bool old_pods_remain = OldPodsRemain();
    if (new_set_ == nullptr && !old_pods_remain) {
      CreateNewReplicaSet();
      return;
    }
    for (const OwnedReplicaSet& set : sets_) {
      int size = 0;
      if (set.is_new) size = old_pods_remain ? set.settings.replicas : deployment_.replicas();
      ScaleReplicaSet(set, size, Annotate::kResizedSets);
    }
    FinishSync();
  }

  bool AllSetsAreObserved() const {
    return absl::c_all_of(sets_, [](const OwnedReplicaSet& set) { return set.IsObserved(); });
  }

  // Returns whether an old ReplicaSet has a pod that may be running, or may yet create one.
  bool OldPodsRemain() const {
    const auto may_be_running = [](const Object& dependent) {
      return &dependent.kind() == &kinds::kPod && !HasEnded(dependent);
    };
    for (const OwnedReplicaSet& set : sets_) {
      if (set.is_new) continue;
      if (set.settings.replicas > 0 || !set.IsObserved()) return true;
      if (view_.dependents.Any(set.object->uid(), may_be_running)) return true;
    }
    return false;
  }

  // Sets a ReplicaSet's size, and notes the Deployment's own size for proportional scaling.
  void SetSize(int size, ReplicaSetSettings& settings) const {
    settings.replicas = size;
    settings.annotations[kDesiredReplicasAnnotation] = absl::StrCat(rollout_.replicas);
    settings.annotations[kMaxReplicasAnnotation] = absl::StrCat(rollout_.max_replicas());
  }

  // Gives the new ReplicaSet the highest revision, and the Deployment's annotations and
  // minReadySeconds.
  void InheritFromDeployment(ReplicaSetSettings& settings) const {
    // Unlike other annotations, keep-spread and replace-before-evict are removed from the
    // ReplicaSet when they are removed from the Deployment.
    settings.annotations.erase(kKeepSpreadAnnotation);
    settings.annotations.erase(kReplaceFirstAnnotation);
    CopyUserAnnotations(deployment_.annotations(), settings.annotations);
    RaiseRevision(MaxOldRevision(sets_) + 1, settings.annotations);
    settings.min_ready_seconds = deployment_.min_ready_seconds();
  }

  // Scales the ReplicaSet to `size`. If it is the new ReplicaSet, also updates what it inherits
  // from the Deployment. Writes nothing if nothing changes.
  void ScaleReplicaSet(const OwnedReplicaSet& set, int size, Annotate annotate) {
    ReplicaSetSettings wanted = set.settings;
    const bool resized = size != set.settings.replicas;
    if (resized || (annotate == Annotate::kResizedAndActiveSets && size > 0)) SetSize(size, wanted);
    if (set.is_new) {
      InheritFromDeployment(wanted);
      new_revision_ = RevisionIn(wanted.annotations);
    }
    if (wanted == set.settings) return;
    plan_.Add(set.ToUpdate(wanted), ScalingEvents(set.settings.replicas, size));
  }

  // `sizes` has a size for each ReplicaSet, the oldest first.
  void ScaleReplicaSets(const std::vector<int>& sizes, Annotate annotate) {
    for (size_t i = 0; i < sets_.size(); ++i) ScaleReplicaSet(sets_[i], sizes[i], annotate);
  }

  // Updates what the new ReplicaSet inherits, and leaves its size alone.
  void SyncNewReplicaSet() {
    ScaleReplicaSet(*new_set_, new_set_->settings.replicas, Annotate::kResizedSets);
  }

  int InitialSizeOfNewReplicaSet() const {
    if (!rollout_.rolling) return OldPodsRemain() ? 0 : rollout_.replicas;
    if (!AllSetsAreObserved()) return 0;
    Rollout with_new_set = rollout_;
    with_new_set.new_set = with_new_set.sets.size();
    with_new_set.sets.emplace_back();
    return NextSizes(with_new_set).back();
  }

  // `pod_template` already has `hash` as its label pod-template-hash.
  v1::ReplicaSet BuildNewReplicaSet(const std::string& name, const std::string& hash,
                                    v1::PodTemplateSpec pod_template) const {
    v1::ReplicaSet set;
    v1::ObjectMeta& metadata = *set.mutable_metadata();
    metadata.set_name(name);
    metadata.set_namespace_(std::string(view_.workload.ns()));
    *metadata.mutable_labels() = pod_template.metadata().labels();
    AddController(metadata, view_.workload);

    v1::ReplicaSetSpec& spec = *set.mutable_spec();
    *spec.mutable_selector() = deployment_.selector();
    (*spec.mutable_selector()->mutable_match_labels())[kTemplateHashLabel] = hash;
    *spec.mutable_template_() = std::move(pod_template);

    ReplicaSetSettings settings;
    InheritFromDeployment(settings);
    SetSize(InitialSizeOfNewReplicaSet(), settings);
    settings.ApplyTo(set);
    return set;
  }

  // The api-server may refuse the new ReplicaSet. So the Deployment's revision, counts and
  // observedGeneration wait for the sync that finds the ReplicaSet in the cache.
  void CreateNewReplicaSet() {
    if (view_.InTerminatingNamespace()) return;
    v1::DeploymentStatus status = deployment_.status();
    auto pod_template = Object::Parsed<v1::PodTemplateSpec>(TemplateOf(view_.workload));
    const std::string hash = HashOf(pod_template, status.collision_count());
    const std::string name = HashedName(view_.workload.name(), hash);
    (*pod_template.mutable_metadata()->mutable_labels())[kTemplateHashLabel] = hash;

    if (view_.Find(kinds::kReplicaSet, name) != nullptr) {
      // Another template has this hash. The next sync gets a different one.
      status.set_collision_count(status.collision_count() + 1);
    } else if (!SelectorOf(view_.workload).Matches(Labels(pod_template.metadata().labels()))) {
      // A ReplicaSet that the selector does not match would be released at once and created again,
      // without end.
      const std::string why = absl::StrCat("spec.selector would not select it; leave the label ",
                                           kTemplateHashLabel, " out of the selector");
      plan_.Warn(kReplicaSetCreateError, absl::StrCat("Error creating ", name, ": ", why));
      NoteNewReplicaSet(deployment_, name, why, view_.now, status);
    } else {
      const v1::ReplicaSet set = BuildNewReplicaSet(name, hash, std::move(pod_template));
      plan_.Add(Write::ToCreate(set), ScalingEvents(0, set.spec().replicas()));
      NoteNewReplicaSet(deployment_, name, view_.create_refusal, view_.now, status);
    }
    plan_.SetStatus(view_.workload, status);
  }

  // Deletes the empty ReplicaSets among the old ones that are beyond revisionHistoryLimit.
  void CleanUpOldReplicaSets() {
    std::vector<const OwnedReplicaSet*> old_sets;
    for (const OwnedReplicaSet& set : sets_) {
      if (!set.is_new && !set.object->terminating()) old_sets.push_back(&set);
    }
    absl::c_stable_sort(old_sets, [](const OwnedReplicaSet* a, const OwnedReplicaSet* b) {
      return a->revision() < b->revision();
    });
    const size_t kept = std::min<size_t>(old_sets.size(), deployment_.revision_history_limit());
    old_sets.resize(old_sets.size() - kept);
    for (const OwnedReplicaSet* set : old_sets) {
      const bool empty = set->settings.replicas == 0 && set->status.replicas() == 0;
      if (empty && set->IsObserved()) plan_.Add(Write::ToDelete(*set->object));
    }
  }

  // Ends a sync that may have scaled: trims the history if the rollout is complete or paused, and
  // writes the status.
  void FinishSync() {
    v1::DeploymentStatus status = CalculateStatus();
    const bool may_clean_up =
        deployment_.paused() ? !rollback_to_ : IsComplete(deployment_, status);
    if (may_clean_up && plan_.actions.empty()) CleanUpOldReplicaSets();
    WriteStatus(std::move(status));
  }

  v1::DeploymentStatus CalculateStatus() {
    return StatusOfDeployment(deployment_, sets_, rollout_.min_available(), view_.now, plan_);
  }

  void WriteStatus(v1::DeploymentStatus status) {
    if (new_revision_ == 0 || RevisionIn(deployment_.annotations()) == new_revision_) {
      plan_.SetStatus(view_.workload, status);
      return;
    }
    // The Deployment's revision annotation is written with its status, because any other write of
    // it would start a new generation. A status write ignores the spec, so that is left out.
    v1::Deployment updated;
    *updated.mutable_metadata() = deployment_.metadata();
    (*updated.mutable_metadata()->mutable_annotations())[kRevisionAnnotation] =
        absl::StrCat(new_revision_);
    *updated.mutable_status() = std::move(status);
    plan_.Add(Write::ToUpdate(updated, Subresource::kStatus));
  }

  const WorkloadView& view_;
  const ParsedDeployment deployment_;
  const std::vector<OwnedReplicaSet> sets_;  // The oldest first.
  const OwnedReplicaSet* const new_set_;     // One of `sets_`, or null if it is yet to be created.
  const Rollout rollout_;
  const std::optional<int64_t> rollback_to_;

  // The revision that the new ReplicaSet has after this plan, or 0 if the plan has not synced it.
  int new_revision_ = 0;
  WorkloadPlan plan_;
};

}  // namespace

WorkloadPlan PlanDeployment(const WorkloadView& view) { return DeploymentPlanner(view).Plan(); }

}  // namespace pinnace::controller_manager
