#include "services/controller-manager/daemon_sets/daemon_plan.h"

#include <map>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/api/int_or_percent.h"
#include "libs/api/pod_phase.h"
#include "pinnace/v1/daemon_set.pb.h"
#include "services/controller-manager/daemon_sets/daemon_pods.h"
#include "services/controller-manager/shared/pod_view.h"
#include "services/controller-manager/workloads/history.h"

namespace pinnace {
namespace {

// One node, and the set's pods for it.
struct Post {
  bool node_exists = false;
  Welcome welcome = Welcome::kNone;
  std::vector<ObjectPtr> pods;  // Bound ones first, and then the oldest.
  ObjectPtr fresh;              // The first active pod that is of the template,
  ObjectPtr stale;              // and the first that is not.
};

class DaemonPlanner {
 public:
  explicit DaemonPlanner(const WorkloadView& view)
      : view_(view),
        set_(view.self.As<v1::DaemonSet>()),
        model_(PodFrom(set_.spec().template_(), view.self)) {
    AddDaemonTolerations(*model_.mutable_spec());
  }

  WorkloadPlan Plan() && {
    if (view_.self.terminating()) return {};
    const RevisionHistory history(view_, kRevisionHashLabel);
    v1::DaemonSetStatus status = set_.status();
    const ObjectPtr latest = history.Latest(set_.spec().template_(), status, plan_);
    if (latest == nullptr) return std::move(plan_);
    hash_ = std::string(latest->labels().Find(kRevisionHashLabel).value_or(""));
    (*model_.mutable_metadata()->mutable_labels())[kRevisionHashLabel] = hash_;
    (*model_.mutable_metadata()->mutable_labels())["pod-template-generation"] = std::string(
        view_.self.Annotation("deprecated.daemonset.template.generation").value_or("1"));

    Survey();
    Count(status);
    const bool rolling = set_.spec().update_strategy().type() == "RollingUpdate";
    const v1::RollingUpdateDaemonSet& bounds = set_.spec().update_strategy().rolling_update();
    const int nodes = status.desired_number_scheduled();
    surge_ = rolling ? CountOutOf(bounds.max_surge(), nodes, Rounding::kUp) : 0;

    const size_t writes = plan_.actions.size();
    for (const auto& [node, post] : posts_) Staff(node, post);
    if (rolling && plan_.actions.size() == writes) {
      surge_ > 0 ? Surge()
                 : Replace(std::max(1, CountOutOf(bounds.max_unavailable(), nodes, Rounding::kUp)));
    }
    absl::flat_hash_set<absl::string_view> in_use = {latest->name()};
    for (const auto& [node, post] : posts_) {
      for (const ObjectPtr& pod : post.pods)
        in_use.insert(pod->labels().Find(kRevisionHashLabel).value_or(""));
    }
    history.Trim(in_use, set_.spec().revision_history_limit(), plan_);
    plan_.SetStatus(view_.self, status);
    return std::move(plan_);
  }

 private:
  bool IsFresh(const ObjectPtr& pod) const {
    return pod->labels().Find(kRevisionHashLabel) == hash_;
  }
  bool Available(const ObjectPtr& pod) {
    return IsAvailable(pod, absl::Seconds(set_.spec().min_ready_seconds()), view_.now, plan_);
  }

  void Survey() {
    for (const auto& [key, node] : view_.cache(kinds::kNode)) {
      posts_[key.name] = {.node_exists = true, .welcome = WelcomeOn(*node, model_.spec())};
    }
    std::vector<ObjectPtr> pods = view_.Own(kinds::kPod);
    absl::c_sort(pods, IsOlder);
    absl::c_stable_partition(pods, [](const ObjectPtr& pod) { return !pod->node_name().empty(); });
    for (const ObjectPtr& pod : pods) {
      if (pod->terminating() && HasEnded(*pod)) continue;
      Post& post = posts_[TargetOf(*pod)];
      post.pods.push_back(pod);
      ObjectPtr& first = IsFresh(pod) ? post.fresh : post.stale;
      if (first == nullptr && IsActive(*pod)) first = pod;
    }
  }

  void Count(v1::DaemonSetStatus& status) {
    int desired = 0, current = 0, misplaced = 0, ready = 0, available = 0,
        updated = 0;  // NOLINT(*-isolate-declaration)
    for (const auto& [node, post] : posts_) {
      const bool wanted = post.welcome == Welcome::kFull;
      desired += wanted ? 1 : 0;
      if (post.pods.empty() || !post.node_exists) continue;
      ++(wanted ? current : misplaced);
      if (!wanted) continue;
      const ObjectPtr& pod = post.pods.front();
      ready += IsPodReady(*pod) ? 1 : 0;
      available += Available(pod) ? 1 : 0;
      updated += IsFresh(pod) ? 1 : 0;
    }
    status.set_desired_number_scheduled(desired);
    status.set_current_number_scheduled(current);
    status.set_number_misscheduled(misplaced);
    status.set_number_ready(ready);
    status.set_number_available(available);
    status.set_number_unavailable(desired - available);
    status.set_updated_number_scheduled(updated);
    status.set_observed_generation(view_.self.generation());
  }

  void CreateOn(const std::string& node) {
    if (!plan_.MayCreate(view_)) return;
    v1::Pod pod = model_;
    AimAt(node, *pod.mutable_spec());
    plan_.CreatePod(pod);
  }

  void Staff(const std::string& node, const Post& post) {
    const bool vacant = surge_ > 0 ? !post.fresh && !post.stale : post.pods.empty();
    if (post.welcome == Welcome::kFull && vacant) CreateOn(node);
    const bool relieved = post.fresh && post.stale && surge_ > 0 &&
                          (!IsPodReady(*post.stale) || Available(post.fresh));
    bool has_one = false;
    for (const ObjectPtr& pod : post.pods) {
      // A pod that is bound to a missing node is for the pod collector, which gives the node time.
      if (pod->terminating() || (!post.node_exists && !pod->node_name().empty())) continue;
      const bool needed =
          surge_ > 0 ? pod == post.fresh || (pod == post.stale && !relieved) : !has_one;
      const bool stays = post.welcome != Welcome::kNone && !HasEnded(*pod) && needed;
      has_one |= stays;
      if (!stays) plan_.DeletePod(*pod);
    }
  }

  void Replace(int max_unavailable) {
    std::vector<ObjectPtr> candidates;
    for (const auto& [node, post] : posts_) {
      if (post.welcome == Welcome::kNone ||
          (post.welcome == Welcome::kMayStay && post.pods.empty()))
        continue;
      const ObjectPtr& pod = post.fresh ? post.fresh : post.stale;
      if (pod == nullptr || !Available(pod)) {
        --max_unavailable;
        if (post.stale) plan_.DeletePod(*post.stale);
      } else if (post.stale) {
        candidates.push_back(pod);
      }
    }
    candidates.resize(std::clamp<int64_t>(max_unavailable, 0, std::ssize(candidates)));
    for (const ObjectPtr& pod : candidates) plan_.DeletePod(*pod);
  }

  void Surge() {
    int room = surge_;
    std::vector<std::string> candidates;
    for (const auto& [node, post] : posts_) {
      if (post.welcome != Welcome::kFull || !post.stale) continue;
      if (post.fresh) {
        --room;
      } else if (Available(post.stale)) {
        candidates.push_back(node);
      } else {
        CreateOn(node);
      }
    }
    candidates.resize(std::clamp<int64_t>(room, 0, std::ssize(candidates)));
    for (const std::string& node : candidates) CreateOn(node);
  }

  const WorkloadView& view_;
  const v1::DaemonSet set_;
  v1::Pod model_;
  std::string hash_;
  int surge_ = 0;
  std::map<std::string, Post> posts_;  // By node.
  WorkloadPlan plan_;
};

}  // namespace

WorkloadPlan PlanDaemonSet(const WorkloadView& view) { return DaemonPlanner(view).Plan(); }

}  // namespace pinnace
