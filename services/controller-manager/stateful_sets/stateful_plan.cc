#include "services/controller-manager/stateful_sets/stateful_plan.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/views/pod_status.h"
#include "services/controller-manager/shared/edits.h"
#include "services/controller-manager/stateful_sets/identity.h"
#include "services/controller-manager/stateful_sets/retention.h"
#include "services/controller-manager/workloads/history.h"

namespace pinnace::controller_manager {
namespace {

// Returns whether the object has owners, and the garbage collector would find none of them.
bool AllOwnersAreGone(const WorkloadView& view, const v1::ObjectMeta& metadata) {
  const auto is_gone = [&](const v1::OwnerReference& reference) {
    if (reference.uid() == view.workload.uid()) return false;
    const Kind* kind =
        view.cache.known_kinds().FindByName(reference.api_version(), reference.kind());
    if (kind == nullptr || !IsCached(*kind)) return false;
    const absl::string_view ns = kind->namespaced ? view.workload.ns() : "";
    const ObjectPtr& owner = view.cache.Find(*kind, ns, reference.name());
    return owner == nullptr || owner->uid() != reference.uid();
  };
  return !metadata.owner_references().empty() &&
         absl::c_all_of(metadata.owner_references(), is_gone);
}

class StatefulPlanner {
 public:
  explicit StatefulPlanner(const WorkloadView& view)
      : view_(view),
        set_(view.workload.As<v1::StatefulSet>()),
        claim_templates_(ClaimTemplatesOf(set_)),
        history_(view, "controller.kubernetes.io/hash", RevisionHistory::Quantities::kBySpelling),
        start_(spec().ordinals().start()),
        end_(start_ + spec().replicas()),
        ordered_(spec().pod_management_policy() != "Parallel"),
        rolling_(spec().update_strategy().type() == "RollingUpdate"),
        status_(set_.status()) {
    for (const ObjectPtr& pod : view.Owned(kinds::kPod)) {
      if (const auto ordinal = OrdinalOf(view.workload.name(), pod->name())) pods_[*ordinal] = pod;
    }
  }

  WorkloadPlan Plan() && {
    if (!view_.workload.terminating()) {
      const bool has_update_revision = SyncRevisions();
      if (!has_update_revision) return std::move(plan_);
      SyncPods();
      TruncateHistory();
    }
    CountPods();
    // This controller sets no conditions. Conditions that others have set last until the rest of
    // the status changes.
    if (Encode(status_) != view_.workload.status_bytes()) status_.clear_conditions();
    plan_.SetStatus(view_.workload, status_);
    return std::move(plan_);
  }

 private:
  // What one ordinal means for the rest of the plan.
  enum class Outcome {
    kSettled,  // The ordinal holds up nothing.
    kWaiting,  // Under OrderedReady, nothing more can be done yet.
    kBlocked,  // Under any policy, no pod may be deleted to scale down or to update.
  };
  // Whether the plan goes on after a pass.
  enum class Next { kContinue, kStop };

  const v1::StatefulSetSpec& spec() const { return set_.spec(); }
  static absl::string_view RevisionOf(const Object& pod) {
    return pod.labels().Find(kRevisionHashLabel).value_or("");
  }
  static bool IsRunningAndReady(const Object& pod) {
    return IsPodReady(pod) && PhaseOf(pod) == kRunning;
  }
  bool IsRunningAndAvailable(const ObjectPtr& pod) {
    return PhaseOf(*pod) == kRunning &&
           IsAvailable(pod, absl::Seconds(spec().min_ready_seconds()), view_.now, plan_);
  }
  bool IsHealthy(const ObjectPtr& pod) { return !pod->terminating() && IsRunningAndAvailable(pod); }
  bool IsCondemned(int64_t ordinal) const { return ordinal < start_ || ordinal >= end_; }
  int64_t Partition() const {
    return start_ + spec().update_strategy().rolling_update().partition();
  }

  // Finds the current revision and the update revision, and names them in the status. Returns false
  // if the update revision has yet to be created.
  bool SyncRevisions() {
    const ObjectPtr update = history_.FindOrCreateLatest(spec().template_(), status_, plan_);
    if (update == nullptr) return false;
    current_revision_ = history_.FindByName(status_.current_revision());
    if (current_revision_ == nullptr) current_revision_ = update;
    status_.set_current_revision(std::string(current_revision_->name()));
    status_.set_update_revision(std::string(update->name()));
    return true;
  }

  void SyncPods() {
    if (ApplyRetentionPolicy() == Next::kStop) return;
    if (ProcessReplicas() == Next::kStop) return;
    if (ProcessCondemned() == Next::kStop) return;
    UpdateNextPod();
  }

  void TruncateHistory() {
    RevisionHistory::RevisionIds live;
    live.emplace(status_.current_revision());
    live.emplace(status_.update_revision());
    for (const auto& [ordinal, pod] : pods_) live.insert(RevisionOf(*pod));
    history_.Truncate(live, spec().revision_history_limit(), plan_);
  }

  void CountPods() {
    int ready = 0;
    int available = 0;
    int current = 0;
    int updated = 0;
    for (const auto& [ordinal, pod] : pods_) {
      if (IsRunningAndReady(*pod)) ++ready;
      if (IsRunningAndAvailable(pod)) ++available;
      if (pod->terminating() || pod == deleted_for_update_) continue;
      if (RevisionOf(*pod) == status_.current_revision()) ++current;
      if (RevisionOf(*pod) == status_.update_revision()) ++updated;
    }
    const int replicas = static_cast<int>(pods_.size());
    const int wanted = spec().replicas();
    if (rolling_ && replicas == wanted && updated == wanted && ready == wanted) {
      status_.set_current_revision(status_.update_revision());
      current = updated;
    }
    status_.set_replicas(replicas);
    status_.set_ready_replicas(ready);
    status_.set_available_replicas(available);
    status_.set_current_replicas(current);
    status_.set_updated_replicas(updated);
    // Setting collisionCount to itself makes the field present, as it must be even when it is 0.
    status_.set_collision_count(status_.collision_count());
    status_.set_observed_generation(view_.workload.generation());
  }

  // `pod` is null if there is none of that name yet.
  ClaimRetention RetentionFor(int64_t ordinal, absl::string_view name, const Object* pod) const {
    return {.policy = spec().persistent_volume_claim_retention_policy(),
            .set = view_.workload,
            .pod_name = name,
            .pod = pod,
            .condemned = IsCondemned(ordinal)};
  }

  const ObjectPtr& FindClaim(const v1::PersistentVolumeClaim& claim_template,
                             absl::string_view pod) const {
    return view_.Find(kinds::kPersistentVolumeClaim, ClaimName(claim_template, pod));
  }

  void WarnOfConflict(const ClaimRetention& retention, const v1::ObjectMeta& claim) {
    if (!retention.Conflicts(claim)) return;
    plan_.Warn("ConflictingController",
               absl::StrCat("The retention policy does not apply to claim ", claim.name(),
                            ", which something else controls"));
  }

  // Updates the owners of the existing pods' claims. Stops the plan if any claim had to change.
  Next ApplyRetentionPolicy() {
    const size_t actions_before = plan_.actions.size();
    for (const auto& [ordinal, pod] : pods_) {
      const ClaimRetention retention = RetentionFor(ordinal, pod->name(), pod.get());
      for (const v1::PersistentVolumeClaim* claim_template : claim_templates_) {
        const ObjectPtr& claim = FindClaim(*claim_template, pod->name());
        if (claim == nullptr) continue;
        auto metadata = Object::Parsed<v1::ObjectMeta>(claim->metadata_bytes());
        const bool owners_changed = retention.Apply(metadata);
        if (!owners_changed) continue;
        WarnOfConflict(retention, metadata);
        plan_.Add(ToEditMetadata(*claim, [&](v1::ObjectMeta& stored) { stored = metadata; }),
                  {{"SuccessfulUpdate", "Updated the owners of claim: $0"}});
      }
    }
    return plan_.actions.size() == actions_before ? Next::kContinue : Next::kStop;
  }

  // Creates the pod's missing claims, and returns whether there were any. A claim that would be
  // collected at once is left out, or it would be created over and over.
  bool CreateMissingClaims(const ClaimRetention& retention) {
    const size_t actions_before = plan_.actions.size();
    for (const v1::PersistentVolumeClaim* claim_template : claim_templates_) {
      if (FindClaim(*claim_template, retention.pod_name) != nullptr) continue;
      v1::PersistentVolumeClaim claim = NewClaim(set_, *claim_template, retention.pod_name);
      retention.Apply(*claim.mutable_metadata());
      if (AllOwnersAreGone(view_, claim.metadata())) {
        plan_.Warn(
            "FailedCreate",
            absl::StrCat("Claim ", claim.metadata().name(),
                         " is not created, because the owners that its template names are gone"));
        continue;
      }
      plan_.Add(Write::ToCreate(claim), {{"SuccessfulCreate", "Created claim: $0"}});
    }
    return plan_.actions.size() > actions_before;
  }

  // Returns whether the pod is still to be created from the current revision, and not from the
  // update revision. Without `rollingUpdate` there is no partition, and the count of pods that are
  // not yet updated takes its place.
  bool KeepsCurrentRevision(int64_t ordinal) const {
    if (!rolling_) return false;
    if (spec().update_strategy().has_rolling_update()) return ordinal < Partition();
    return ordinal < start_ + set_.status().current_replicas();
  }

  v1::Pod NewPod(int64_t ordinal) const {
    std::optional<v1::PodTemplateSpec> current;
    if (KeepsCurrentRevision(ordinal) && status_.current_revision() != status_.update_revision()) {
      current = RevisionHistory::TemplateIn(*current_revision_);
    }
    v1::Pod pod = PodFrom(current ? *current : spec().template_(), view_.workload);
    (*pod.mutable_metadata()->mutable_labels())[kRevisionHashLabel] =
        current ? status_.current_revision() : status_.update_revision();
    SetIdentity(set_, ordinal, pod);
    return pod;
  }

  Outcome CreateReplica(int64_t ordinal) {
    const std::string name = absl::StrCat(view_.workload.name(), "-", ordinal);
    const ClaimRetention retention = RetentionFor(ordinal, name, /*pod=*/nullptr);
    const bool creates_claims = CreateMissingClaims(retention);
    if (creates_claims) return Outcome::kWaiting;
    // The name may be taken by a pod that the set does not own.
    if (view_.Find(kinds::kPod, name) != nullptr) return Outcome::kBlocked;
    for (const v1::PersistentVolumeClaim* claim_template : claim_templates_) {
      const ObjectPtr& claim = FindClaim(*claim_template, name);
      if (claim == nullptr) continue;
      const auto metadata = Object::Parsed<v1::ObjectMeta>(claim->metadata_bytes());
      if (retention.HasStalePodOwner(metadata)) return Outcome::kWaiting;
      if (claim->terminating()) {
        plan_.Warn("FailedCreate", absl::StrCat("Pod ", name, " cannot be created while its claim ",
                                                claim->name(), " is being deleted"));
        return Outcome::kBlocked;
      }
      WarnOfConflict(retention, metadata);
    }
    plan_.CreatePod(NewPod(ordinal));
    return Outcome::kWaiting;
  }

  Outcome ProcessReplica(int64_t ordinal, const ObjectPtr& pod) {
    if (pod->terminating()) return Outcome::kWaiting;
    if (HasEnded(*pod)) {
      plan_.DeletePod(*pod);
      return Outcome::kWaiting;
    }
    const ClaimRetention retention = RetentionFor(ordinal, pod->name(), pod.get());
    const bool pending = PhaseOf(*pod) == kPending;
    if (pending) CreateMissingClaims(retention);
    if (ordered_ && !IsHealthy(pod)) return Outcome::kWaiting;

    if (!StorageMatches(set_, *pod)) {
      if (!pending) CreateMissingClaims(retention);
      plan_.Warn("FailedUpdate",
                 absl::StrCat("Pod ", pod->name(), " lacks a volume for one of its claims, and ",
                              "its volumes cannot change; delete it to have it made anew"));
      return Outcome::kBlocked;
    }
    if (!IdentityMatches(*pod)) {
      plan_.Add(
          ToEditMetadata(*pod, [&](v1::ObjectMeta& stored) { SetIdentityLabels(ordinal, stored); }),
          {{"SuccessfulUpdate", "Updated pod: $0"}});
    }
    return Outcome::kSettled;
  }

  // Goes up the wanted ordinals in batches of 1, 2, 4 and so on. No batch follows one that has a
  // blocked ordinal.
  Next ProcessReplicas() {
    bool blocked = false;
    int64_t batch_size = 1;
    int64_t batch_end = start_ + batch_size;
    for (int64_t ordinal = start_; ordinal < end_; ++ordinal) {
      if (ordinal == batch_end) {
        if (blocked) break;
        batch_size = std::min<int64_t>(2 * batch_size, kMaxBurst);
        batch_end += batch_size;
      }
      const auto found = pods_.find(ordinal);
      const bool missing = found == pods_.end();
      if (missing) {
        const bool may_create = plan_.MayCreate(view_) && std::ssize(plan_.actions) < kMaxBurst;
        if (!may_create) return ordered_ || blocked ? Next::kStop : Next::kContinue;
      }
      const Outcome outcome =
          missing ? CreateReplica(ordinal) : ProcessReplica(ordinal, found->second);
      if (ordered_ && outcome != Outcome::kSettled) return Next::kStop;
      if (outcome == Outcome::kBlocked) blocked = true;
    }
    return blocked ? Next::kStop : Next::kContinue;
  }

  // Deletes the pods whose ordinals are not wanted, the highest first.
  Next ProcessCondemned() {
    const auto first_unhealthy =
        absl::c_find_if(pods_, [&](const auto& entry) { return !IsHealthy(entry.second); });
    for (auto entry = pods_.rbegin(); entry != pods_.rend(); ++entry) {
      const auto& [ordinal, pod] = *entry;
      if (!IsCondemned(ordinal)) continue;
      // Under OrderedReady, an unhealthy pod may be deleted only if all pods below it are healthy.
      const bool waits = ordered_ && !IsHealthy(pod) && first_unhealthy->first != ordinal;
      if (!pod->terminating() && !waits) plan_.DeletePod(*pod);
      if (ordered_) return Next::kStop;
    }
    return Next::kContinue;
  }

  // Deletes the highest pod that is not of the update revision, if all above it are healthy.
  void UpdateNextPod() {
    if (!rolling_) return;
    for (int64_t ordinal = end_ - 1; ordinal >= Partition(); --ordinal) {
      const auto found = pods_.find(ordinal);
      if (found == pods_.end() || HasEnded(*found->second)) return;
      const ObjectPtr& pod = found->second;
      if (RevisionOf(*pod) != status_.update_revision() && !pod->terminating()) {
        deleted_for_update_ = pod;
        plan_.DeletePod(*pod);
        return;
      }
      if (!IsHealthy(pod)) return;
    }
  }

  const WorkloadView& view_;
  const v1::StatefulSet set_;
  const std::vector<const v1::PersistentVolumeClaim*> claim_templates_;
  const RevisionHistory history_;
  const int64_t start_;  // The wanted ordinals are the range [start_, end_).
  const int64_t end_;
  const bool ordered_;                 // Whether podManagementPolicy is OrderedReady.
  const bool rolling_;                 // Whether the update strategy is RollingUpdate.
  std::map<int64_t, ObjectPtr> pods_;  // By ordinal.
  ObjectPtr current_revision_;         // The revision that the pods had before the update.
  // The pod that this plan deletes in order to update it, if any. The same plan must stop counting
  // the pod in status.currentReplicas, or KeepsCurrentRevision() could create it again as it was.
  ObjectPtr deleted_for_update_;
  v1::StatefulSetStatus status_;
  WorkloadPlan plan_;
};

}  // namespace

WorkloadPlan PlanStatefulSet(const WorkloadView& view) { return StatefulPlanner(view).Plan(); }

bool StatefulSetMayControl(const Object& set, const Object& dependent) {
  return &dependent.kind() != &kinds::kPod || OrdinalOf(set.name(), dependent.name()).has_value();
}

}  // namespace pinnace::controller_manager
