#include "services/controller-manager/stateful_sets/stateful_plan.h"

#include <map>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/api/pod_phase.h"
#include "services/controller-manager/shared/edits.h"
#include "services/controller-manager/stateful_sets/identity.h"
#include "services/controller-manager/workloads/history.h"

namespace pinnace {
namespace {

class StatefulPlanner {
 public:
  explicit StatefulPlanner(const WorkloadView& view)
      : view_(view),
        set_(view.self.As<v1::StatefulSet>()),
        first_(spec().ordinals().start()),
        end_(first_ + spec().replicas()),
        in_order_(spec().pod_management_policy() != "Parallel") {
    for (const ObjectPtr& pod : view.Own(kinds::kPod)) {
      if (const auto ordinal = OrdinalOf(view.self.name(), pod->name())) pods_[*ordinal] = pod;
    }
  }

  WorkloadPlan Plan() && {
    if (view_.self.terminating()) return {};
    const RevisionHistory history(view_, "controller.kubernetes.io/hash");
    v1::StatefulSetStatus status = set_.status();
    update_ = history.Latest(spec().template_(), status, plan_);
    if (update_ == nullptr) return std::move(plan_);
    current_ = history.Named(status.current_revision());
    if (current_ == nullptr) current_ = update_;
    Count(status);

    if (SettleClaimOwners() && Fill() && Shed()) RollOne();
    absl::flat_hash_set<absl::string_view> in_use = {current_->name(), update_->name()};
    for (const auto& [ordinal, pod] : pods_) in_use.insert(RevisionOf(*pod));
    history.Trim(in_use, spec().revision_history_limit(), plan_);
    plan_.SetStatus(view_.self, status);
    return std::move(plan_);
  }

 private:
  const v1::StatefulSetSpec& spec() const { return set_.spec(); }
  static absl::string_view RevisionOf(const Object& pod) {
    return pod.labels().Find(kRevisionHashLabel).value_or("");
  }
  bool IsWanted(int64_t ordinal) const { return ordinal >= first_ && ordinal < end_; }
  bool IsHealthy(const ObjectPtr& pod) {
    return !pod->terminating() &&
           IsAvailable(pod, absl::Seconds(spec().min_ready_seconds()), view_.now, plan_);
  }
  int64_t Partition() const {
    return first_ + spec().update_strategy().rolling_update().partition();
  }

  void Count(v1::StatefulSetStatus& status) {
    const auto count = [&](auto test) {
      return static_cast<int>(
          absl::c_count_if(pods_, [&](const auto& each) { return test(each.second); }));
    };
    const auto count_of = [&](const Object& revision) {
      return count([&](const ObjectPtr& pod) {
        return !pod->terminating() && RevisionOf(*pod) == revision.name();
      });
    };
    status.set_replicas(static_cast<int>(pods_.size()));
    status.set_ready_replicas(count([](const ObjectPtr& pod) { return IsPodReady(*pod); }));
    status.set_available_replicas(count([&](const ObjectPtr& pod) {
      return IsAvailable(pod, absl::Seconds(spec().min_ready_seconds()), view_.now, plan_);
    }));
    status.set_updated_replicas(count_of(*update_));
    if (spec().update_strategy().type() == "RollingUpdate" &&
        status.replicas() == spec().replicas() && status.updated_replicas() == spec().replicas() &&
        status.ready_replicas() == spec().replicas()) {
      current_ = update_;
    }
    status.set_current_replicas(count_of(*current_));
    status.set_current_revision(std::string(current_->name()));
    status.set_update_revision(std::string(update_->name()));
    status.set_collision_count(status.collision_count());
    status.set_observed_generation(view_.self.generation());
  }

  // The retention policy is carried out by the garbage collector: a claim that is to go with its
  // pod or with the set is owned by that. Returns whether all are so already.
  bool SettleClaimOwners() {
    const auto& policy = spec().persistent_volume_claim_retention_policy();
    const size_t writes = plan_.actions.size();
    for (const auto& [ordinal, pod] : pods_) {
      const Object* wanted = !IsWanted(ordinal) && policy.when_scaled() == "Delete" ? pod.get()
                             : policy.when_deleted() == "Delete"                    ? &view_.self
                                                                                    : nullptr;
      for (const v1::PersistentVolumeClaim& each : spec().volume_claim_templates()) {
        const ObjectPtr& claim =
            view_.Find(kinds::kPersistentVolumeClaim, ClaimName(each, pod->name()));
        if (claim == nullptr || claim->terminating()) continue;
        const Owner* owner = claim->controller();
        if (owner == nullptr && wanted != nullptr) {
          plan_.Add(ToAdopt(*claim, *wanted));
        } else if (owner != nullptr &&
                   (owner->uid == pod->uid() || owner->uid == view_.self.uid()) &&
                   (wanted == nullptr || owner->uid != wanted->uid())) {
          plan_.Add(ToDropOwners(*claim, {owner->uid}));
        }
      }
    }
    return plan_.actions.size() == writes;
  }

  // Makes those that are missing. Returns false if one is on its way out, with an earlier pod.
  bool ProvideClaims(const std::string& pod, bool pod_exists) {
    bool usable = true;
    for (const v1::PersistentVolumeClaim& each : spec().volume_claim_templates()) {
      const ObjectPtr& claim = view_.Find(kinds::kPersistentVolumeClaim, ClaimName(each, pod));
      if (claim == nullptr) {
        v1::PersistentVolumeClaim made = NewClaim(set_, each, pod);
        if (spec().persistent_volume_claim_retention_policy().when_deleted() == "Delete") {
          AddController(*made.mutable_metadata(), view_.self);
        }
        plan_.Add(Write::ToCreate(made), {{"SuccessfulCreate", "Created claim: $0"}});
      } else if (!pod_exists) {
        usable &= !claim->terminating() &&
                  (claim->controller() == nullptr || claim->controller()->kind != "Pod");
      }
    }
    return usable;
  }

  void Create(int64_t ordinal) {
    const std::string name = absl::StrCat(view_.self.name(), "-", ordinal);
    if (view_.Find(kinds::kPod, name) != nullptr || !ProvideClaims(name, /*pod_exists=*/false))
      return;
    const bool held_back =
        spec().update_strategy().type() == "RollingUpdate" && ordinal < Partition();
    const std::optional<v1::PodTemplateSpec> earlier =
        held_back ? RevisionHistory::TemplateIn(*current_) : std::nullopt;
    v1::Pod pod = PodFrom(earlier ? *earlier : spec().template_(), view_.self);
    (*pod.mutable_metadata()->mutable_labels())[kRevisionHashLabel] =
        std::string((earlier ? current_ : update_)->name());
    GiveIdentity(set_, ordinal, pod);
    plan_.CreatePod(pod);
  }

  // These two return whether the plan may go on.

  bool Fill() {
    for (int64_t ordinal = first_; ordinal < end_; ++ordinal) {
      const auto found = pods_.find(ordinal);
      if (found == pods_.end()) {
        if (!plan_.MayCreate(view_)) return !in_order_;
        Create(ordinal);
      } else if (const ObjectPtr& pod = found->second; HasEnded(*pod) && !pod->terminating()) {
        plan_.DeletePod(*pod);
      } else if (IsHealthy(pod)) {
        continue;
      } else if (PhaseOf(*pod) == kPending && !pod->terminating()) {
        ProvideClaims(std::string(pod->name()), /*pod_exists=*/true);
      }
      if (in_order_) return false;
    }
    return true;
  }

  bool Shed() {
    const auto first_ill =
        absl::c_find_if(pods_, [&](const auto& each) { return !IsHealthy(each.second); });
    for (auto each = pods_.rbegin(); each != pods_.rend(); ++each) {
      const auto& [ordinal, pod] = *each;
      if (IsWanted(ordinal)) continue;
      // In order, an unhealthy pod may go only if it is the lowest such, as nothing then waits on
      // it.
      const bool waits = in_order_ && !IsHealthy(pod) && first_ill->first != ordinal;
      if (!pod->terminating() && !waits) plan_.DeletePod(*pod);
      if (in_order_) return false;
    }
    return true;
  }

  void RollOne() {
    if (spec().update_strategy().type() != "RollingUpdate") return;
    for (int64_t ordinal = end_ - 1; ordinal >= Partition(); --ordinal) {
      const auto found = pods_.find(ordinal);
      if (found == pods_.end() || HasEnded(*found->second)) return;
      const ObjectPtr& pod = found->second;
      if (RevisionOf(*pod) != update_->name() && !pod->terminating()) return plan_.DeletePod(*pod);
      if (!IsHealthy(pod)) return;
    }
  }

  const WorkloadView& view_;
  const v1::StatefulSet set_;
  const int64_t first_;
  const int64_t end_;
  const bool in_order_;
  std::map<int64_t, ObjectPtr> pods_;  // By ordinal.
  ObjectPtr current_;                  // The revision that the pods had before the update.
  ObjectPtr update_;
  WorkloadPlan plan_;
};

}  // namespace

WorkloadPlan PlanStatefulSet(const WorkloadView& view) { return StatefulPlanner(view).Plan(); }

bool StatefulSetMayAdopt(const Object& set, const Object& orphan) {
  return &orphan.kind() != &kinds::kPod || OrdinalOf(set.name(), orphan.name()).has_value();
}

}  // namespace pinnace
