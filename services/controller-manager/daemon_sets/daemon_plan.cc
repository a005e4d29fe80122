#include "services/controller-manager/daemon_sets/daemon_plan.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/int_or_percent.h"
#include "libs/views/daemon_sets.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/daemon_set.pb.h"
#include "services/controller-manager/daemon_sets/daemon_pods.h"
#include "services/controller-manager/shared/edits.h"
#include "services/controller-manager/shared/pod_view.h"
#include "services/controller-manager/workloads/history.h"

namespace pinnace::controller_manager {
namespace {

// One node, and the set's pods that are on it or aimed at it.
struct DaemonNode {
  bool exists = false;
  NodeFit fit;
  std::vector<ObjectPtr> pods;  // Bound ones first, and then the oldest.
  ObjectPtr new_pod;            // The first active pod that is of the template.
  ObjectPtr old_pod;            // The first active pod that is not.
};

template <typename T>
void KeepFirst(int count, std::vector<T>& items) {
  items.resize(std::clamp<int64_t>(count, 0, std::ssize(items)));
}

class DaemonPlanner {
 public:
  explicit DaemonPlanner(const WorkloadView& view)
      : view_(view),
        set_(view.workload.As<v1::DaemonSet>()),
        history_(view, kRevisionHashLabel),
        pods_(view.Owned(kinds::kPod)),
        rolling_(set_.spec().update_strategy().type() == "RollingUpdate"),
        surges_(rolling_ && !IsZero(bounds().max_surge())),
        model_(PodFrom(set_.spec().template_(), view.workload)),
        status_(set_.status()) {
    AddDaemonTolerations(*model_.mutable_spec());
  }

  WorkloadPlan Plan() && {
    if (view_.workload.terminating()) return {};
    const ObjectPtr latest = history_.Latest(set_.spec().template_(), status_, plan_);
    if (latest == nullptr || !plan_.actions.empty() || !SettleHash(*latest)) {
      return std::move(plan_);
    }
    StringMap& labels = *model_.mutable_metadata()->mutable_labels();
    labels[kRevisionHashLabel] = hash_;
    labels["pod-template-generation"] =
        std::string(view_.workload.Annotation(kTemplateGenerationAnnotation).value_or("1"));

    GroupPodsByNode();
    CountNodes();
    for (const auto& [name, node] : nodes_) Manage(name, node);
    if (rolling_ && plan_.actions.empty()) RollingUpdate();
    TruncateHistory(*latest);
    plan_.SetStatus(view_.workload, status_);
    return std::move(plan_);
  }

 private:
  const v1::RollingUpdateDaemonSet& bounds() const {
    return set_.spec().update_strategy().rolling_update();
  }
  static absl::string_view HashIn(const Object& object) {
    return object.labels().Find(kRevisionHashLabel).value_or("");
  }
  bool IsUpdated(const Object& pod) const { return HashIn(pod) == hash_; }
  bool Available(const ObjectPtr& pod) {
    return IsAvailable(pod, absl::Seconds(set_.spec().min_ready_seconds()), view_.now, plan_);
  }

  // Finds the hash that up-to-date pods have. A revision that has none takes its name as one, and
  // duplicates of the latest give way to it. Their pods are relabelled first, and so not replaced.
  // Returns false if any of that is left to do.
  bool SettleHash(const Object& latest) {
    const bool has_hash = !HashIn(latest).empty();
    hash_ = std::string(has_hash ? HashIn(latest) : latest.name());
    std::vector<ObjectPtr> duplicates = history_.DuplicatesOf(latest);
    std::erase_if(duplicates, [](const ObjectPtr& each) { return each->terminating(); });
    if (has_hash && duplicates.empty()) return true;

    for (const ObjectPtr& pod : pods_) {
      if (IsUpdated(*pod)) continue;
      const bool of_latest = HashedName(view_.workload.name(), HashIn(*pod)) == latest.name();
      const bool of_duplicate = absl::c_any_of(duplicates, [&](const ObjectPtr& each) {
        return history_.IsAmong(*each, {HashIn(*pod)});
      });
      if (of_latest || of_duplicate) plan_.Add(ToSetLabel(*pod, kRevisionHashLabel, hash_));
    }
    if (!plan_.actions.empty()) return false;
    if (!has_hash) plan_.Add(ToSetLabel(latest, kRevisionHashLabel, hash_));
    for (const ObjectPtr& duplicate : duplicates) plan_.Add(Write::ToDelete(*duplicate));
    return false;
  }

  // Unlike a StatefulSet's, its limit counts the old revisions that still have pods.
  void TruncateHistory(const Object& latest) {
    RevisionHistory::Marks live = {latest.name()};
    for (const ObjectPtr& pod : pods_) live.insert(HashIn(*pod));
    int keep = set_.spec().revision_history_limit();
    for (const ObjectPtr& revision : history_.all()) {
      if (revision.get() != &latest && history_.IsAmong(*revision, live)) --keep;
    }
    history_.Truncate(live, std::max(keep, 0), plan_);
  }

  void GroupPodsByNode() {
    for (const auto& [key, node] : view_.cache.Table(kinds::kNode)) {
      nodes_[key.name] = {.exists = true, .fit = FitOn(*node, model_.spec())};
    }
    absl::c_sort(pods_, IsOlder);
    absl::c_stable_partition(pods_, [](const ObjectPtr& pod) { return !pod->node_name().empty(); });
    for (const ObjectPtr& pod : pods_) {
      const std::string target = TargetOf(*pod);
      if (target.empty() || (pod->terminating() && HasEnded(*pod))) continue;
      DaemonNode& node = nodes_[target];
      node.pods.push_back(pod);
      ObjectPtr& first = IsUpdated(*pod) ? node.new_pod : node.old_pod;
      if (first == nullptr && IsPodActive(*pod)) first = pod;
    }
  }

  void CountNodes() {
    int desired = 0;
    int current = 0;
    int misscheduled = 0;
    int ready = 0;
    int available = 0;
    int updated = 0;
    for (const auto& [name, node] : nodes_) {
      if (node.fit.should_run) ++desired;
      if (node.pods.empty() || !node.exists) continue;
      if (!node.fit.should_run) {
        ++misscheduled;
        continue;
      }
      ++current;
      const ObjectPtr& oldest = node.pods.front();
      if (IsPodReady(*oldest)) ++ready;
      if (Available(oldest)) ++available;
      if (IsUpdated(*oldest)) ++updated;
    }
    status_.set_desired_number_scheduled(desired);
    status_.set_current_number_scheduled(current);
    status_.set_number_misscheduled(misscheduled);
    status_.set_number_ready(ready);
    status_.set_number_available(available);
    status_.set_number_unavailable(desired - available);
    status_.set_updated_number_scheduled(updated);
    status_.set_observed_generation(view_.workload.generation());
  }

  void CreateOn(const std::string& node) {
    if (!plan_.MayCreate(view_)) return;
    v1::Pod pod = model_;
    AimAt(node, *pod.mutable_spec());
    plan_.CreatePod(pod);
  }

  void DeleteEnded(const Object& pod, const std::string& node) {
    plan_.DeletePod(pod);
    const bool failed = PhaseOf(pod) == kFailed;
    plan_.actions.back().events.push_back(
        {.reason = failed ? "FailedDaemonPod" : "SucceededDaemonPod",
         .message = absl::StrCat("Pod $0 ", failed ? "failed" : "succeeded", " on node ", node,
                                 ", and is being replaced"),
         .warning = failed});
  }

  // Whether an active pod is one too many for a node that lets pods stay.
  bool IsExcess(const ObjectPtr& pod, const DaemonNode& node) {
    if (!surges_) {
      return pod !=
             *absl::c_find_if(node.pods, [](const auto& each) { return IsPodActive(*each); });
    }
    if (pod != node.old_pod) return pod != node.new_pod;
    return node.new_pod != nullptr && (!IsPodReady(*pod) || Available(node.new_pod));
  }

  void Manage(const std::string& name, const DaemonNode& node) {
    // With a surge, a new pod need not wait for one that is on its way out.
    const bool vacant = surges_ ? !node.new_pod && !node.old_pod : node.pods.empty();
    if (node.fit.should_run && vacant) CreateOn(name);
    for (const ObjectPtr& pod : node.pods) {
      // A pod that is bound to a missing node is for the pod collector, which gives the node time.
      if (pod->terminating() || (!node.exists && !pod->node_name().empty())) continue;
      if (node.fit.should_continue_running && HasEnded(*pod)) {
        DeleteEnded(*pod, name);
      } else if (!node.fit.should_continue_running || IsExcess(pod, node)) {
        plan_.DeletePod(*pod);
      }
    }
  }

  void RollingUpdate() {
    const int desired = status_.desired_number_scheduled();
    const int max_surge = CountOutOf(bounds().max_surge(), desired, Rounding::kUp);
    if (max_surge > 0) return UpdateWithSurge(max_surge);
    UpdateInPlace(CountOutOf(bounds().max_unavailable(), desired, Rounding::kUp));
  }

  void UpdateInPlace(int max_unavailable) {
    int unavailable = 0;
    std::vector<ObjectPtr> candidates;
    for (const auto& [name, node] : nodes_) {
      if (!node.fit.should_run && node.pods.empty()) continue;
      const ObjectPtr& pod = node.new_pod ? node.new_pod : node.old_pod;
      if (pod == nullptr || !Available(pod)) {
        ++unavailable;
        if (node.old_pod) plan_.DeletePod(*node.old_pod);
      } else if (node.old_pod) {
        candidates.push_back(node.old_pod);
      }
    }
    KeepFirst(max_unavailable - unavailable, candidates);
    for (const ObjectPtr& pod : candidates) plan_.DeletePod(*pod);
  }

  void UpdateWithSurge(int max_surge) {
    int surging = 0;
    int available = 0;
    std::vector<std::string> candidates;
    std::vector<ObjectPtr> without_successor;
    for (const auto& [name, node] : nodes_) {
      const ObjectPtr& pod = node.old_pod ? node.old_pod : node.new_pod;
      if (pod == nullptr || !node.exists) continue;
      const bool is_available = Available(pod);
      if (is_available) ++available;
      if (!node.old_pod) continue;
      if (node.new_pod) {
        ++surging;
      } else if (node.fit.should_run && is_available) {
        candidates.push_back(name);
      } else if (node.fit.should_run) {
        CreateOn(name);
      } else if (is_available) {
        without_successor.push_back(pod);
      } else {
        plan_.DeletePod(*pod);
      }
    }
    KeepFirst(available - status_.desired_number_scheduled(), without_successor);
    for (const ObjectPtr& pod : without_successor) plan_.DeletePod(*pod);
    KeepFirst(max_surge - surging, candidates);
    for (const std::string& name : candidates) CreateOn(name);
  }

  const WorkloadView& view_;
  const v1::DaemonSet set_;
  const RevisionHistory history_;
  std::vector<ObjectPtr> pods_;
  const bool rolling_;
  const bool surges_;
  v1::Pod model_;     // Every new pod is this, aimed at its node.
  std::string hash_;  // Of the revision with the template.
  std::map<std::string, DaemonNode> nodes_;
  v1::DaemonSetStatus status_;
  WorkloadPlan plan_;
};

}  // namespace

WorkloadPlan PlanDaemonSet(const WorkloadView& view) { return DaemonPlanner(view).Plan(); }

}  // namespace pinnace::controller_manager
