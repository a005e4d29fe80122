#include "services/controller-manager/deployments/deployment_plan.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/object/equality.h"
#include "libs/object/selector.h"
#include "libs/views/deployments.h"
#include "libs/views/pod_status.h"
#include "libs/views/workloads.h"
#include "services/controller-manager/deployments/annotations.h"
#include "services/controller-manager/deployments/deployment_status.h"
#include "services/controller-manager/shared/edits.h"
#include "services/controller-manager/workloads/history.h"

namespace pinnace::controller_manager {
namespace {

v1::PodTemplateSpec ParsedTemplateOf(const Object& workload) {
  return Object::Parsed<v1::PodTemplateSpec>(TemplateOf(workload));
}

absl::string_view PodSpecOf(const Object& workload) {
  return PodSpecInTemplate(TemplateOf(workload));
}

std::string PodMetadataWithoutHash(const Object& workload) {
  v1::ObjectMeta metadata = MetadataInTemplate(TemplateOf(workload));
  metadata.mutable_labels()->erase(kTemplateHashLabel);
  return Encode(metadata);
}

bool TemplatesEqualIgnoringHash(const Object& a, const Object& b) {
  return MeanTheSame(*v1::PodSpec::descriptor(), PodSpecOf(a), PodSpecOf(b)) &&
         PodMetadataWithoutHash(a) == PodMetadataWithoutHash(b);
}

// The oldest of `sets` that has the Deployment's template. One that also spells its quantities the
// same comes first.
std::optional<size_t> FindNewReplicaSet(const Object& deployment,
                                        const std::vector<ObjectPtr>& sets) {
  std::optional<size_t> respelt;
  for (size_t i = 0; i < sets.size(); ++i) {
    if (!TemplatesEqualIgnoringHash(*sets[i], deployment)) continue;
    if (PodSpecOf(*sets[i]) == PodSpecOf(deployment)) return i;
    if (!respelt) respelt = i;
  }
  return respelt;
}

std::optional<int64_t> RollbackRevisionOf(const Object& deployment) {
  int64_t revision = 0;
  const absl::string_view text = deployment.Annotation(kRollbackToAnnotation).value_or("");
  return absl::SimpleAtoi(text, &revision) ? std::optional(revision) : std::nullopt;
}

std::vector<WorkloadPlan::Event> ScalingNotices(int from, int to) {
  if (from == to) return {};
  return {{"ScalingReplicaSet", absl::StrCat("Scaled ", to > from ? "up" : "down",
                                             " replica set $0 from ", from, " to ", to)}};
}

class DeploymentPlanner {
 public:
  explicit DeploymentPlanner(const WorkloadView& view)
      : view_(view),
        deployment_(Object::Parsed<v1::Deployment>(WithoutTemplate(view.workload))),
        objects_(view.Owned(kinds::kReplicaSet)),
        rollout_(Rollout::Of(spec())) {
    absl::c_sort(objects_, IsOlder);
    rollout_.new_set = FindNewReplicaSet(view.workload, objects_);
    for (const ObjectPtr& object : objects_) {
      const v1::ReplicaSet& set =
          sets_.emplace_back(Object::Parsed<v1::ReplicaSet>(WithoutTemplate(*object)));
      const StringMap& annotations = set.metadata().annotations();
      rollout_.sets.push_back(
          {.size = set.spec().replicas(),
           .pods = set.status().replicas(),
           .available = set.status().available_replicas(),
           .desired_replicas = NumberIn(annotations, kDesiredReplicasAnnotation),
           .max_replicas = NumberIn(annotations, kMaxReplicasAnnotation)});
    }
  }

  WorkloadPlan Plan() && {
    const bool terminating = view_.workload.terminating();
    const std::optional<int64_t> rollback_to = RollbackRevisionOf(view_.workload);
    const bool rolls_back = rollback_to && !terminating && !spec().paused();
    if (!terminating && !rollout_.new_set && (rolls_back || MayRollOut())) {
      if (!view_.InTerminatingNamespace()) CreateNewReplicaSet();
      return std::move(plan_);
    }
    if (rolls_back) {
      // The template that is given up stays in the history, with its revision and annotations.
      UpdateNewSetWithoutScaling();
      if (plan_.actions.empty()) RollBack(*rollback_to);
      return std::move(plan_);
    }
    status_ = StatusOfDeployment(deployment_, rollout_, sets_, view_.now, plan_);
    if (!terminating) {
      ScaleReplicaSets();
      const bool at_rest = spec().paused() ? !rollback_to : IsComplete(spec(), status_);
      if (at_rest && plan_.actions.empty()) CleanUpOldSets();
    } else {
      UpdateNewSetWithoutScaling();
    }
    WriteStatus();
    return std::move(plan_);
  }

 private:
  const v1::DeploymentSpec& spec() const { return deployment_.spec(); }
  const StringMap& annotations() const { return deployment_.metadata().annotations(); }
  bool IsOld(size_t i) const { return i != rollout_.new_set; }
  int RevisionOf(size_t i) const { return RevisionIn(sets_[i].metadata().annotations()); }
  // Whether the set's status is of its present size.
  static bool IsObserved(const v1::ReplicaSet& set) {
    return set.status().observed_generation() >= set.metadata().generation();
  }

  int MaxOldRevision() const {
    int revision = 0;
    for (size_t i = 0; i < sets_.size(); ++i) {
      if (IsOld(i)) revision = std::max(revision, RevisionOf(i));
    }
    return revision;
  }

  void WriteStatus() {
    if (new_revision_ == 0 || RevisionIn(annotations()) == new_revision_) {
      return plan_.SetStatus(view_.workload, status_);
    }
    // The revision goes with the status, since any other write of it would be a new generation.
    v1::Deployment updated = deployment_;
    *updated.mutable_status() = status_;
    (*updated.mutable_metadata()->mutable_annotations())[kRevisionAnnotation] =
        absl::StrCat(new_revision_);
    plan_.Add(Write::ToUpdate(updated, Subresource::kStatus));
  }

  // Revision 0 stands for the one before the present.
  void RollBack(int64_t revision) {
    if (revision == 0) revision = MaxOldRevision();
    auto updated = view_.workload.As<v1::Deployment>();
    StringMap& updated_annotations = *updated.mutable_metadata()->mutable_annotations();
    updated_annotations.erase(kRollbackToAnnotation);

    size_t target = 0;
    while (target < sets_.size() && RevisionOf(target) != revision) ++target;
    WorkloadPlan::Event event;
    if (revision == 0 || target == sets_.size()) {
      event = {"DeploymentRollbackRevisionNotFound", "There is no such revision to roll back to",
               /*warning=*/true};
    } else if (TemplatesEqualIgnoringHash(*objects_[target], view_.workload)) {
      event = {"DeploymentRollbackTemplateUnchanged",
               absl::StrCat("Revision ", revision, " has the present template"),
               /*warning=*/true};
    } else {
      v1::PodTemplateSpec& pod_template = *updated.mutable_spec()->mutable_template_();
      pod_template = ParsedTemplateOf(*objects_[target]);
      pod_template.mutable_metadata()->mutable_labels()->erase(kTemplateHashLabel);
      EraseUsersAnnotations(updated_annotations);
      CopyUsersAnnotations(sets_[target].metadata().annotations(), updated_annotations);
      event = {"DeploymentRollback", absl::StrCat("Rolled back to revision ", revision)};
    }
    plan_.Add(Write::ToUpdate(updated), {std::move(event)});
  }

  bool OnlyScales() const { return spec().paused() || rollout_.IsScalingEvent(); }
  bool AwaitsOldPods() const { return !rollout_.rolling && OldPodsRemain(); }
  bool MayRollOut() const { return !OnlyScales() && !AwaitsOldPods(); }

  void ScaleReplicaSets() {
    std::vector<int> sizes = rollout_.Sizes();
    // Whether sets that keep their size are also to note the Deployment's replicas and surge.
    bool annotate_active = false;
    if (OnlyScales()) {
      const auto active = absl::c_count_if(sizes, [](int size) { return size > 0; });
      annotate_active = rollout_.IsScalingEvent() || (rollout_.rolling && active > 1);
      sizes = ScaledSizes(rollout_);
    } else if (AwaitsOldPods()) {
      for (size_t i = 0; i < sizes.size(); ++i) {
        if (IsOld(i)) sizes[i] = 0;
      }
    } else if (!rollout_.rolling && rollout_.new_set) {
      sizes[*rollout_.new_set] = rollout_.replicas;
    } else if (absl::c_all_of(sets_, IsObserved)) {
      sizes = NextSizes(rollout_);
    }
    for (size_t i = 0; i < sets_.size(); ++i) UpdateReplicaSet(i, sizes[i], annotate_active);
  }

  bool OldPodsRemain() const {
    const auto may_run = [](const Object& each) {
      return &each.kind() == &kinds::kPod && !HasEnded(each);
    };
    for (size_t i = 0; i < sets_.size(); ++i) {
      if (!IsOld(i)) continue;
      if (sets_[i].spec().replicas() > 0 || !IsObserved(sets_[i])) return true;
      if (view_.dependents.Any(objects_[i]->uid(), may_run)) return true;
    }
    return false;
  }

  void Scale(v1::ReplicaSet& set, int size) const {
    set.mutable_spec()->set_replicas(size);
    StringMap& set_annotations = *set.mutable_metadata()->mutable_annotations();
    set_annotations[kDesiredReplicasAnnotation] = absl::StrCat(rollout_.replicas);
    set_annotations[kMaxReplicasAnnotation] = absl::StrCat(rollout_.max_replicas());
  }

  // Gives the new ReplicaSet what it takes from the Deployment, and the highest revision.
  void SyncNewReplicaSet(v1::ReplicaSet& set) const {
    StringMap& set_annotations = *set.mutable_metadata()->mutable_annotations();
    // Unlike other annotations, these leave the set when they leave the Deployment.
    for (const char* option : {kKeepSpreadAnnotation, kReplaceFirstAnnotation}) {
      set_annotations.erase(option);
    }
    CopyUsersAnnotations(annotations(), set_annotations);
    RaiseRevision(MaxOldRevision() + 1, set_annotations);
    set.mutable_spec()->set_min_ready_seconds(spec().min_ready_seconds());
  }

  void UpdateReplicaSet(size_t i, int size, bool annotate_active) {
    v1::ReplicaSet set = sets_[i];
    const int before = set.spec().replicas();
    if (size != before || (annotate_active && size > 0)) Scale(set, size);
    if (!IsOld(i)) {
      SyncNewReplicaSet(set);
      new_revision_ = RevisionIn(set.metadata().annotations());
    }
    if (Encode(set) == WithoutTemplate(*objects_[i])) return;
    *set.mutable_spec()->mutable_template_() = ParsedTemplateOf(*objects_[i]);
    plan_.Add(Write::ToUpdate(set), ScalingNotices(before, size));
  }

  void UpdateNewSetWithoutScaling() {
    if (!rollout_.new_set) return;
    const size_t i = *rollout_.new_set;
    UpdateReplicaSet(i, rollout_.sets[i].size, /*annotate_active=*/false);
  }

  int SizeOfNewReplicaSet() const {
    if (!rollout_.rolling) return OldPodsRemain() ? 0 : rollout_.replicas;
    if (!absl::c_all_of(sets_, IsObserved)) return 0;
    Rollout with_new_set = rollout_;
    with_new_set.new_set = with_new_set.sets.size();
    with_new_set.sets.emplace_back();
    return NextSizes(with_new_set).back();
  }

  // The create may be refused, so the Deployment's revision, counts and observedGeneration wait for
  // the plan that sees the set.
  void CreateNewReplicaSet() {
    status_ = deployment_.status();
    v1::PodTemplateSpec pod_template = ParsedTemplateOf(view_.workload);
    const std::string hash = HashOf(pod_template, status_.collision_count());
    const std::string name = HashedName(view_.workload.name(), hash);
    if (view_.Find(kinds::kReplicaSet, name) != nullptr) {
      status_.set_collision_count(status_.collision_count() + 1);
      return plan_.SetStatus(view_.workload, status_);
    }
    (*pod_template.mutable_metadata()->mutable_labels())[kTemplateHashLabel] = hash;
    // Such a set would be released at once, and another be made, without end.
    if (!SelectorOf(view_.workload).Matches(Labels(pod_template.metadata().labels()))) {
      const std::string why = absl::StrCat("spec.selector would not select it; leave the label ",
                                           kTemplateHashLabel, " out of the selector");
      plan_.Warn(kReplicaSetCreateError, absl::StrCat("Error creating ", name, ": ", why));
      NoteNewReplicaSet(deployment_, name, why, view_.now, status_);
      return plan_.SetStatus(view_.workload, status_);
    }
    v1::ReplicaSet set;
    set.mutable_metadata()->set_name(name);
    set.mutable_metadata()->set_namespace_(std::string(view_.workload.ns()));
    *set.mutable_metadata()->mutable_labels() = pod_template.metadata().labels();
    AddController(*set.mutable_metadata(), view_.workload);
    *set.mutable_spec()->mutable_selector() = spec().selector();
    (*set.mutable_spec()->mutable_selector()->mutable_match_labels())[kTemplateHashLabel] = hash;
    *set.mutable_spec()->mutable_template_() = std::move(pod_template);
    SyncNewReplicaSet(set);
    Scale(set, SizeOfNewReplicaSet());
    plan_.Add(Write::ToCreate(set), ScalingNotices(0, set.spec().replicas()));
    NoteNewReplicaSet(deployment_, name, view_.create_refusal, view_.now, status_);
    plan_.SetStatus(view_.workload, status_);
  }

  void CleanUpOldSets() {
    std::vector<size_t> old;
    for (size_t i = 0; i < sets_.size(); ++i) {
      if (IsOld(i) && !objects_[i]->terminating()) old.push_back(i);
    }
    absl::c_stable_sort(old, [&](size_t a, size_t b) { return RevisionOf(a) < RevisionOf(b); });
    old.resize(old.size() - std::min<size_t>(old.size(), spec().revision_history_limit()));
    for (const size_t i : old) {
      const bool empty = rollout_.sets[i].size == 0 && rollout_.sets[i].pods == 0;
      if (empty && IsObserved(sets_[i])) plan_.Add(Write::ToDelete(*objects_[i]));
    }
  }

  const WorkloadView& view_;
  const v1::Deployment deployment_;  // Like `sets_`, without its template.
  std::vector<ObjectPtr> objects_;   // These two are in the order of `rollout_.sets`.
  std::vector<v1::ReplicaSet> sets_;
  Rollout rollout_;
  int new_revision_ = 0;  // Of the new ReplicaSet, if the plan has seen to one.
  v1::DeploymentStatus status_;
  WorkloadPlan plan_;
};

}  // namespace

WorkloadPlan PlanDeployment(const WorkloadView& view) { return DeploymentPlanner(view).Plan(); }

}  // namespace pinnace::controller_manager
