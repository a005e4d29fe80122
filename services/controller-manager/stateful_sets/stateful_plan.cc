#include "services/controller-manager/stateful_sets/stateful_plan.h"

#include <algorithm>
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

// Whether the object has owners, and the garbage collector would find none of them.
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
      if (!FindRevisions()) return std::move(plan_);
      if (ApplyRetentionPolicy() && ProcessReplicas() && ProcessCondemned()) UpdateNextPod();
      TruncateHistory();
    }
    CountPods();
    // A StatefulSet has no conditions of its own, and those of others last until its counts change.
    if (Encode(status_) != view_.workload.status_bytes()) status_.clear_conditions();
    plan_.SetStatus(view_.workload, status_);
    return std::move(plan_);
  }

 private:
  // How the plan may go on after one ordinal.
  enum class Outcome {
    kSettled,
    kWaiting,  // Under OrderedReady, nothing more can be done yet.
    kBlocked,  // Under any policy, no pod may be deleted to scale down or to update.
  };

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

  // Returns false if the update revision has yet to be made.
  bool FindRevisions() {
    const ObjectPtr update = history_.Latest(spec().template_(), status_, plan_);
    if (update == nullptr) return false;
    current_revision_ = history_.Named(status_.current_revision());
    if (current_revision_ == nullptr) current_revision_ = update;
    status_.set_current_revision(std::string(current_revision_->name()));
    status_.set_update_revision(std::string(update->name()));
    return true;
  }

  void TruncateHistory() {
    RevisionHistory::Marks live;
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
    status_.set_collision_count(status_.collision_count());  // It is shown even when it is 0.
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

  // Returns whether every claim has the right owners already.
  bool ApplyRetentionPolicy() {
    const size_t writes = plan_.actions.size();
    for (const auto& [ordinal, pod] : pods_) {
      const ClaimRetention retention = RetentionFor(ordinal, pod->name(), pod.get());
      for (const v1::PersistentVolumeClaim* claim_template : claim_templates_) {
        const ObjectPtr& claim = FindClaim(*claim_template, pod->name());
        if (claim == nullptr) continue;
        auto metadata = Object::Parsed<v1::ObjectMeta>(claim->metadata_bytes());
        if (!retention.Apply(metadata)) continue;
        WarnOfConflict(retention, metadata);
        plan_.Add(ToEditMetadata(*claim, [&](v1::ObjectMeta& stored) { stored = metadata; }),
                  {{"SuccessfulUpdate", "Updated the owners of claim: $0"}});
      }
    }
    return plan_.actions.size() == writes;
  }

  // Returns whether there was none to create. A claim that would be collected at once is left out,
  // or it would be made over and over.
  bool CreateMissingClaims(const ClaimRetention& retention) {
    const size_t writes = plan_.actions.size();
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
    return plan_.actions.size() == writes;
  }

  // Whether the pod is still to be made from the current revision, and not the update revision.
  // With no `rollingUpdate` there is no partition, and the pods not yet updated stand for one.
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
    GiveIdentity(set_, ordinal, pod);
    return pod;
  }

  Outcome CreateReplica(int64_t ordinal) {
    const std::string name = absl::StrCat(view_.workload.name(), "-", ordinal);
    const ClaimRetention retention = RetentionFor(ordinal, name, /*pod=*/nullptr);
    if (!CreateMissingClaims(retention)) return Outcome::kWaiting;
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

  // Returns whether the plan may go on. The ordinals are taken in batches of 1, 2, 4 and so on, and
  // a blocked one makes its batch the last.
  bool ProcessReplicas() {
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
      if (missing && (!plan_.MayCreate(view_) || std::ssize(plan_.actions) >= kMaxBurst)) {
        return !ordered_ && !blocked;
      }
      const Outcome outcome =
          missing ? CreateReplica(ordinal) : ProcessReplica(ordinal, found->second);
      if (ordered_ && outcome != Outcome::kSettled) return false;
      if (outcome == Outcome::kBlocked) blocked = true;
    }
    return !blocked;
  }

  // Returns whether the plan may go on.
  bool ProcessCondemned() {
    const auto first_unhealthy =
        absl::c_find_if(pods_, [&](const auto& each) { return !IsHealthy(each.second); });
    for (auto each = pods_.rbegin(); each != pods_.rend(); ++each) {
      const auto& [ordinal, pod] = *each;
      if (!IsCondemned(ordinal)) continue;
      // In order, an unhealthy pod may go only if it is the lowest such, as nothing then waits on
      // it.
      const bool waits = ordered_ && !IsHealthy(pod) && first_unhealthy->first != ordinal;
      if (!pod->terminating() && !waits) plan_.DeletePod(*pod);
      if (ordered_) return false;
    }
    return true;
  }

  void UpdateNextPod() {
    if (!rolling_) return;
    for (int64_t ordinal = end_ - 1; ordinal >= Partition(); --ordinal) {
      const auto found = pods_.find(ordinal);
      if (found == pods_.end() || HasEnded(*found->second)) return;
      const ObjectPtr& pod = found->second;
      if (RevisionOf(*pod) != status_.update_revision() && !pod->terminating()) {
        deleted_for_update_ = pod;
        return plan_.DeletePod(*pod);
      }
      if (!IsHealthy(pod)) return;
    }
  }

  const WorkloadView& view_;
  const v1::StatefulSet set_;
  const std::vector<const v1::PersistentVolumeClaim*> claim_templates_;
  const RevisionHistory history_;
  const int64_t start_;  // The wanted ordinals are from `start_` up to, but without, `end_`.
  const int64_t end_;
  const bool ordered_;
  const bool rolling_;
  std::map<int64_t, ObjectPtr> pods_;  // By ordinal.
  ObjectPtr current_revision_;         // What the pods had before the update.
  // It leaves status.currentReplicas with the same plan, or it could be made again as it was.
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
