#include "services/controller-manager/deployments/deployment_plan.h"

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/api/pod_phase.h"
#include "libs/api/wire.h"
#include "services/controller-manager/deployments/deployment_status.h"
#include "services/controller-manager/shared/edits.h"
#include "services/controller-manager/workloads/history.h"

namespace pinnace {
namespace {

constexpr char kDesiredAnnotation[] = "deployment.kubernetes.io/desired-replicas";
constexpr char kMostAnnotation[] = "deployment.kubernetes.io/max-replicas";
constexpr char kEarlierRevisionsAnnotation[] = "deployment.kubernetes.io/revision-history";
constexpr size_t kLongestRevisionList = 2000;

std::optional<int> NumberIn(const v1::ObjectMeta& metadata, const char* annotation) {
  const auto found = metadata.annotations().find(annotation);
  int number = 0;
  const bool valid =
      found != metadata.annotations().end() && absl::SimpleAtoi(found->second, &number);
  return valid && number >= 0 && number < INT32_MAX ? std::optional(number) : std::nullopt;
}

int RevisionOf(const v1::ReplicaSet& set) {
  return NumberIn(set.metadata(), kRevisionAnnotation).value_or(0);
}

// A template is most of its workload, and few plans look inside it.
std::string WithoutTemplate(const Object& workload) {
  return wire::Set(workload.bytes(), {kSpecField},
                   wire::Without(workload.spec_bytes(), {TemplateFieldOf(workload.kind())}));
}

v1::PodTemplateSpec ParsedTemplateOf(const Object& workload) {
  return Object::Parsed<v1::PodTemplateSpec>(TemplateOf(workload));
}

// Whether their templates differ in nothing but the hash label.
bool IsSameVersion(const Object& a, const Object& b) {
  const auto metadata_of = [](const Object& workload) {
    auto metadata =
        Object::Parsed<v1::ObjectMeta>(wire::Bytes(TemplateOf(workload), {kMetadataField}));
    metadata.mutable_labels()->erase(kTemplateHashLabel);
    return Encode(metadata);
  };
  return wire::Bytes(TemplateOf(a), {kSpecField}) == wire::Bytes(TemplateOf(b), {kSpecField}) &&
         metadata_of(a) == metadata_of(b);
}

class DeploymentPlanner {
 public:
  explicit DeploymentPlanner(const WorkloadView& view)
      : view_(view),
        deployment_(Object::Parsed<v1::Deployment>(WithoutTemplate(view.self))),
        objects_(view.Own(kinds::kReplicaSet)),
        rollout_(Rollout::Of(spec())) {
    absl::c_sort(objects_, IsOlder);

    for (const ObjectPtr& object : objects_) {
      const v1::ReplicaSet& set =
          sets_.emplace_back(Object::Parsed<v1::ReplicaSet>(WithoutTemplate(*object)));
      if (!rollout_.newest && IsSameVersion(*object, view.self)) rollout_.newest = sets_.size() - 1;
      rollout_.versions.push_back({.size = set.spec().replicas(),
                                   .pods = set.status().replicas(),
                                   .available = set.status().available_replicas(),
                                   .sized_for = NumberIn(set.metadata(), kDesiredAnnotation),
                                   .sized_for_most = NumberIn(set.metadata(), kMostAnnotation)});
      settled_ &= set.status().observed_generation() >= set.metadata().generation();
    }
  }

  WorkloadPlan Plan() && {
    status_ = StatusOfDeployment(deployment_, rollout_, sets_, view_.now, plan_);
    if (!view_.self.terminating()) Steer();
    if (revision_ > 0 && NumberIn(deployment_.metadata(), kRevisionAnnotation) != revision_) {
      // The revision goes with the status, since any other write of it would be a new generation.
      v1::Deployment updated = deployment_;
      *updated.mutable_status() = status_;
      (*updated.mutable_metadata()->mutable_annotations())[kRevisionAnnotation] =
          absl::StrCat(revision_);
      plan_.Add(Write::ToUpdate(updated, Subresource::kStatus));
    } else {
      plan_.SetStatus(view_.self, status_);
    }
    return std::move(plan_);
  }

 private:
  const v1::DeploymentSpec& spec() const { return deployment_.spec(); }

  void Steer() {
    std::vector<int> sizes;
    for (const Version& version : rollout_.versions) sizes.push_back(version.size);
    const bool rescaling = spec().paused() || rollout_.IsRescaled();
    if (rescaling) {
      sizes = RescaledSizes(rollout_);
    } else if (!rollout_.rolling && OldPodsRemain()) {
      for (size_t i = 0; i < sizes.size(); ++i) sizes[i] = i == rollout_.newest ? sizes[i] : 0;
    } else if (!rollout_.newest) {
      return AddVersion();
    } else if (!rollout_.rolling) {
      sizes[*rollout_.newest] = rollout_.replicas;
    } else if (settled_) {
      sizes = NextSizes(rollout_);
    }
    const size_t writes = plan_.actions.size();
    for (size_t i = 0; i < sets_.size(); ++i) Update(i, sizes[i], rescaling);
    if (plan_.actions.size() == writes && (spec().paused() || IsComplete(spec(), status_)))
      TrimVersions();
  }

  bool OldPodsRemain() const {
    for (size_t i = 0; i < sets_.size(); ++i) {
      if (i == rollout_.newest) continue;
      const v1::ReplicaSet& set = sets_[i];
      if (set.spec().replicas() > 0 ||
          set.status().observed_generation() < set.metadata().generation() ||
          view_.dependents.Any(objects_[i]->uid(), [](const Object& each) {
            return &each.kind() == &kinds::kPod && !HasEnded(each);
          })) {
        return true;
      }
    }
    return false;
  }

  void Resize(v1::ReplicaSet& set, int size) const {
    set.mutable_spec()->set_replicas(size);
    (*set.mutable_metadata()->mutable_annotations())[kDesiredAnnotation] =
        absl::StrCat(rollout_.replicas);
    (*set.mutable_metadata()->mutable_annotations())[kMostAnnotation] =
        absl::StrCat(rollout_.most());
  }

  // Gives the set what it takes from the Deployment, and the highest revision.
  void MakeNewest(v1::ReplicaSet& set) {
    StringMap& annotations = *set.mutable_metadata()->mutable_annotations();
    for (const char* option : {kKeepSpreadAnnotation, kReplaceFirstAnnotation})
      annotations.erase(option);
    for (const auto& [key, value] : deployment_.metadata().annotations()) {
      if (!absl::StartsWith(key, "deployment.kubernetes.io/") &&
          key != "kubectl.kubernetes.io/last-applied-configuration") {
        annotations[key] = value;
      }
    }
    set.mutable_spec()->set_min_ready_seconds(spec().min_ready_seconds());
    const int own = RevisionOf(set);
    revision_ = std::max(own, 1);
    for (size_t i = 0; i < sets_.size(); ++i) {
      if (i != rollout_.newest) revision_ = std::max(revision_, RevisionOf(sets_[i]) + 1);
    }
    annotations[kRevisionAnnotation] = absl::StrCat(revision_);
    if (own == 0 || own == revision_) return;
    std::string& earlier = annotations[kEarlierRevisionsAnnotation];
    absl::StrAppend(&earlier, earlier.empty() ? "" : ",", own);
    if (earlier.size() > kLongestRevisionList) earlier.erase(0, earlier.find(',') + 1);
  }

  static std::vector<WorkloadPlan::Notice> Scaling(int from, int to) {
    if (from == to) return {};
    return {{"ScalingReplicaSet", absl::StrCat("Scaled ", to > from ? "up" : "down",
                                               " replica set $0 from ", from, " to ", to)}};
  }

  void Update(size_t i, int size, bool rescaling) {
    v1::ReplicaSet set = sets_[i];
    const int before = set.spec().replicas();
    if (size != before || (rescaling && size > 0)) Resize(set, size);
    if (i == rollout_.newest) MakeNewest(set);
    if (Encode(set) == WithoutTemplate(*objects_[i])) return;
    *set.mutable_spec()->mutable_template_() = ParsedTemplateOf(*objects_[i]);
    plan_.Add(Write::ToUpdate(set), Scaling(before, size));
  }

  void AddVersion() {
    const v1::PodTemplateSpec pod_template = ParsedTemplateOf(view_.self);
    const std::string hash = HashOf(pod_template, status_.collision_count());
    const std::string name = HashedName(view_.self.name(), hash);
    if (view_.Find(kinds::kReplicaSet, name) != nullptr) {
      return status_.set_collision_count(status_.collision_count() + 1);
    }
    v1::ReplicaSet set;
    *set.mutable_spec()->mutable_template_() = pod_template;
    *set.mutable_spec()->mutable_selector() = spec().selector();
    (*set.mutable_spec()
          ->mutable_template_()
          ->mutable_metadata()
          ->mutable_labels())[kTemplateHashLabel] = hash;
    (*set.mutable_spec()->mutable_selector()->mutable_match_labels())[kTemplateHashLabel] = hash;
    set.mutable_metadata()->set_name(name);
    set.mutable_metadata()->set_namespace_(std::string(view_.self.ns()));
    *set.mutable_metadata()->mutable_labels() = set.spec().template_().metadata().labels();
    AddController(*set.mutable_metadata(), view_.self);
    MakeNewest(set);

    Rollout with_it = rollout_;
    with_it.newest = with_it.versions.size();
    with_it.versions.emplace_back();
    Resize(set, !rollout_.rolling ? rollout_.replicas : settled_ ? NextSizes(with_it).back() : 0);
    plan_.Add(Write::ToCreate(set), Scaling(0, set.spec().replicas()));
    // Only once: a set that is refused must not put the deadline off.
    if (NumberIn(deployment_.metadata(), kRevisionAnnotation) != revision_)
      NoteNewVersion(deployment_, name, view_.now, status_);
  }

  void TrimVersions() {
    std::vector<size_t> old;
    for (size_t i = 0; i < sets_.size(); ++i) {
      if (i != rollout_.newest && !objects_[i]->terminating()) old.push_back(i);
    }
    absl::c_stable_sort(
        old, [&](size_t a, size_t b) { return RevisionOf(sets_[a]) < RevisionOf(sets_[b]); });
    old.resize(old.size() - std::min<size_t>(old.size(), spec().revision_history_limit()));
    for (const size_t i : old) {
      if (settled_ && rollout_.versions[i].size == 0 && rollout_.versions[i].pods == 0)
        plan_.Add(Write::ToDelete(*objects_[i]));
    }
  }

  const WorkloadView& view_;
  const v1::Deployment deployment_;  // Like `sets_`, without its template.
  std::vector<ObjectPtr> objects_;   // These two are in the order of the rollout's versions.
  std::vector<v1::ReplicaSet> sets_;
  Rollout rollout_;
  bool settled_ = true;  // Every set's status is of its present size.
  int revision_ = 0;     // Of the newest version, if there is one.
  v1::DeploymentStatus status_;
  WorkloadPlan plan_;
};

}  // namespace

WorkloadPlan PlanDeployment(const WorkloadView& view) { return DeploymentPlanner(view).Plan(); }

}  // namespace pinnace
