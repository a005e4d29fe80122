#include "services/controller-manager/daemon_sets/daemon_plan.h"

#include <algorithm>
#include <cstdint>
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
#include "services/controller-manager/workloads/history.h"

namespace pinnace::controller_manager {
namespace {

// One node, and the DaemonSet's pods that are bound to it or have it as their target.
struct DaemonNode {
  bool exists = false;  // False if there is no such Node, and only pods name it.
  NodeFit fit;
  std::vector<ObjectPtr> pods;  // Bound pods first, and then the oldest first.
  ObjectPtr new_pod;            // The first active pod of the latest revision, if any.
  ObjectPtr old_pod;            // The first active pod of another revision, if any.
};

ObjectPtr FirstActivePod(const DaemonNode& node) {
  for (const ObjectPtr& pod : node.pods) {
    if (IsPodActive(*pod)) return pod;
  }
  return nullptr;
}

// Drops all but the first `count` items, and all of them if `count` is negative.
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
        surges_(rolling_ && !IsZero(rolling_update().max_surge())),
        base_pod_(PodFrom(set_.spec().template_(), view.workload)),
        status_(set_.status()) {
    AddDaemonTolerations(*base_pod_.mutable_spec());
  }

  WorkloadPlan Plan() && {
    if (view_.workload.terminating()) return {};
    const ObjectPtr latest = history_.FindOrCreateLatest(set_.spec().template_(), status_, plan_);
    // No pod is changed until the latest revision exists and the revisions need no more writes.
    if (latest == nullptr || !plan_.actions.empty()) return std::move(plan_);
    const absl::string_view hash = RevisionHashOf(*latest);
    latest_hash_ = std::string(hash.empty() ? latest->name() : hash);
    DeduplicateRevisions(*latest);
    if (!plan_.actions.empty()) return std::move(plan_);

    StringMap& labels = *base_pod_.mutable_metadata()->mutable_labels();
    labels[kRevisionHashLabel] = latest_hash_;
    labels["pod-template-generation"] =
        std::string(view_.workload.Annotation(kTemplateGenerationAnnotation).value_or("1"));

    GroupPodsByNode();
    CalculateStatus();
    for (const auto& [name, node] : nodes_) SyncNode(name, node);
    if (rolling_ && plan_.actions.empty()) RollingUpdate();
    TruncateHistory(*latest);
    plan_.SetStatus(view_.workload, status_);
    return std::move(plan_);
  }

 private:
  const v1::RollingUpdateDaemonSet& rolling_update() const {
    return set_.spec().update_strategy().rolling_update();
  }
  static absl::string_view RevisionHashOf(const Object& object) {
    return object.labels().Find(kRevisionHashLabel).value_or("");
  }
  bool IsUpdated(const Object& pod) const { return RevisionHashOf(pod) == latest_hash_; }
  bool IsPodAvailable(const ObjectPtr& pod) {
    return IsAvailable(pod, absl::Seconds(set_.spec().min_ready_seconds()), view_.now, plan_);
  }

  // Gives the latest revision its hash label if it lacks one, and deletes its duplicates. The pods
  // of those revisions are relabelled in an earlier sync, so that they are not replaced.
  void DeduplicateRevisions(const Object& latest) {
    const bool has_hash = !RevisionHashOf(latest).empty();
    std::vector<ObjectPtr> duplicates = history_.DuplicatesOf(latest);
    std::erase_if(duplicates, [](const ObjectPtr& revision) { return revision->terminating(); });
    if (has_hash && duplicates.empty()) return;

    for (const ObjectPtr& pod : pods_) {
      if (IsUpdated(*pod)) continue;
      const absl::string_view pod_hash = RevisionHashOf(*pod);
      const bool of_latest = HashedName(view_.workload.name(), pod_hash) == latest.name();
      const bool of_duplicate = absl::c_any_of(duplicates, [&](const ObjectPtr& duplicate) {
        return history_.IsAmong(*duplicate, {pod_hash});
      });
      if (of_latest || of_duplicate) plan_.Add(ToSetLabel(*pod, kRevisionHashLabel, latest_hash_));
    }
    if (!plan_.actions.empty()) return;
    if (!has_hash) plan_.Add(ToSetLabel(latest, kRevisionHashLabel, latest_hash_));
    for (const ObjectPtr& duplicate : duplicates) plan_.Add(Write::ToDelete(*duplicate));
  }

  // Unlike a StatefulSet's, a DaemonSet's revisionHistoryLimit counts the old revisions that still
  // have pods.
  void TruncateHistory(const Object& latest) {
    RevisionHistory::RevisionIds live = {latest.name()};
    for (const ObjectPtr& pod : pods_) live.insert(RevisionHashOf(*pod));
    int keep = set_.spec().revision_history_limit();
    for (const ObjectPtr& revision : history_.all()) {
      if (revision.get() != &latest && history_.IsAmong(*revision, live)) --keep;
    }
    history_.Truncate(live, std::max(keep, 0), plan_);
  }

  void GroupPodsByNode() {
    for (const auto& [key, node] : view_.cache.Table(kinds::kNode)) {
      nodes_[key.name] = {.exists = true, .fit = FitOn(*node, base_pod_.spec())};
    }
    absl::c_sort(pods_, IsOlder);
    absl::c_stable_partition(pods_, [](const ObjectPtr& pod) { return !pod->node_name().empty(); });
    for (const ObjectPtr& pod : pods_) {
      const std::string target = TargetNodeOf(*pod);
      if (target.empty() || (pod->terminating() && HasEnded(*pod))) continue;
      DaemonNode& node = nodes_[target];
      node.pods.push_back(pod);
      ObjectPtr& first = IsUpdated(*pod) ? node.new_pod : node.old_pod;
      if (first == nullptr && IsPodActive(*pod)) first = pod;
    }
  }

  void CalculateStatus() {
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
      if (IsPodAvailable(oldest)) ++available;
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

  void CreatePodOn(const std::string& node) {
    if (!plan_.MayCreate(view_)) return;
    v1::Pod pod = base_pod_;
    SetTargetNode(node, *pod.mutable_spec());
    plan_.CreatePod(pod);
  }

  void DeleteEndedPod(const Object& pod, const std::string& node) {
    plan_.DeletePod(pod);
    const bool failed = PhaseOf(pod) == kFailed;
    plan_.actions.back().events.push_back(
        {.reason = failed ? "FailedDaemonPod" : "SucceededDaemonPod",
         .message = absl::StrCat("Pod $0 ", failed ? "failed" : "succeeded", " on node ", node,
                                 ", and is being replaced"),
         .warning = failed});
  }

  // Returns whether an active pod is one too many for its node.
  bool IsExcess(const ObjectPtr& pod, const DaemonNode& node) {
    if (!surges_) return pod != FirstActivePod(node);
    // With a surge, a node keeps one new pod, and one old pod for as long as that is of use.
    if (pod == node.new_pod) return false;
    if (pod != node.old_pod) return true;
    if (node.new_pod == nullptr) return false;
    return !IsPodReady(*pod) || IsPodAvailable(node.new_pod);
  }

  void SyncNode(const std::string& name, const DaemonNode& node) {
    // With a surge, a new pod need not wait for a pod that is terminating or has ended.
    const bool vacant = surges_ ? !node.new_pod && !node.old_pod : node.pods.empty();
    if (node.fit.should_run && vacant) CreatePodOn(name);
    for (const ObjectPtr& pod : node.pods) {
      // A pod that is bound to a missing node is left to the pod collector, which first waits for
      // the node to return.
      if (pod->terminating() || (!node.exists && !pod->node_name().empty())) continue;
      if (node.fit.should_continue_running && HasEnded(*pod)) {
        DeleteEndedPod(*pod, name);
      } else if (!node.fit.should_continue_running || IsExcess(pod, node)) {
        plan_.DeletePod(*pod);
      }
    }
  }

  void RollingUpdate() {
    const int desired = status_.desired_number_scheduled();
    const int max_surge = CountOutOf(rolling_update().max_surge(), desired, Rounding::kUp);
    if (max_surge > 0) {
      UpdateWithSurge(max_surge);
    } else {
      UpdateWithoutSurge(CountOutOf(rolling_update().max_unavailable(), desired, Rounding::kUp));
    }
  }

  void UpdateWithoutSurge(int max_unavailable) {
    int unavailable = 0;
    std::vector<ObjectPtr> candidates;  // The old pods that are available.
    for (const auto& [name, node] : nodes_) {
      if (!node.fit.should_run && node.pods.empty()) continue;
      const ObjectPtr& pod = node.new_pod ? node.new_pod : node.old_pod;
      if (pod == nullptr || !IsPodAvailable(pod)) {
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
    std::vector<std::string> candidates;       // The nodes on which a new pod would count as surge.
    std::vector<ObjectPtr> without_successor;  // Available old pods on nodes that get no new pod.
    for (const auto& [name, node] : nodes_) {
      const ObjectPtr& pod = node.old_pod ? node.old_pod : node.new_pod;
      if (pod == nullptr || !node.exists) continue;
      const bool is_available = IsPodAvailable(pod);
      if (is_available) ++available;
      if (!node.old_pod) continue;
      if (node.new_pod) {
        ++surging;
      } else if (node.fit.should_run && is_available) {
        candidates.push_back(name);
      } else if (node.fit.should_run) {
        CreatePodOn(name);  // Replacing an unavailable pod does not count as surge.
      } else if (is_available) {
        without_successor.push_back(pod);
      } else {
        plan_.DeletePod(*pod);
      }
    }
    KeepFirst(available - status_.desired_number_scheduled(), without_successor);
    for (const ObjectPtr& pod : without_successor) plan_.DeletePod(*pod);
    KeepFirst(max_surge - surging, candidates);
    for (const std::string& name : candidates) CreatePodOn(name);
  }

  const WorkloadView& view_;
  const v1::DaemonSet set_;
  const RevisionHistory history_;
  std::vector<ObjectPtr> pods_;
  // Whether the update strategy is RollingUpdate, and whether it has a maxSurge.
  const bool rolling_;
  const bool surges_;
  // Every new pod is a copy of this one, with its target node set.
  v1::Pod base_pod_;
  // The hash that up-to-date pods have: the latest revision's, or its name if it has none.
  std::string latest_hash_;
  std::map<std::string, DaemonNode> nodes_;  // By name.
  v1::DaemonSetStatus status_;
  WorkloadPlan plan_;
};

}  // namespace

WorkloadPlan PlanDaemonSet(const WorkloadView& view) { return DaemonPlanner(view).Plan(); }

}  // namespace pinnace::controller_manager
