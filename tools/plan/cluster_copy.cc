#include "tools/plan/cluster_copy.h"

#include <functional>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/object/conditions.h"
#include "libs/object/well_known.h"
#include "libs/views/claims.h"
#include "pinnace/v1/claim.pb.h"
#include "pinnace/v1/node.pb.h"
#include "services/controller-manager/controller_manager.h"
#include "services/scheduler/scheduler.h"
#include "tools/inspect/explain/volume_doubts.h"
#include "tools/plan/harm.h"
#include "tools/plan/initial_objects.h"
#include "tools/plan/interposed_client.h"

namespace pinnace::plan {
namespace {

// Only the end matters, and a long grace means few heartbeats.
constexpr absl::Duration kCopysGrace = absl::Hours(1);
constexpr absl::Duration kHorizon = absl::Hours(1);

bool IsKnownToBeDown(const v1::Node& node) {
  const v1::NodeCondition* ready = FindCondition(node.status().conditions(), "Ready");
  return ready != nullptr && ready->status() != kTrue;
}

// The claim controller ties every claim to a node, which is wrong for another cluster's volume. To
// the scheduler, a bound claim that names no node holds its pods nowhere.
ObjectPtr Untied(const Object& object) {
  auto claim = object.As<v1::PersistentVolumeClaim>();
  claim.mutable_metadata()->mutable_annotations()->erase(kClaimNodeAnnotation);
  claim.mutable_status()->set_phase("Bound");
  return Object::From(claim);
}

// Makes a process whose core reaches the api-server through an InterposedClient.
template <typename Core, typename Argument>
VirtualCluster::CoreMaker Interposed(InterposedClient::Hooks hooks, Argument argument) {
  struct Process {
    Process(Environment env, Client& inner, InterposedClient::Hooks hooks, const Argument& argument)
        : client(inner, std::move(hooks)), core(env, client, argument) {}

    InterposedClient client;
    Core core;
  };
  return
      [hooks = std::move(hooks), argument = std::move(argument)](Environment env, Client& inner) {
        const auto process = std::make_shared<Process>(env, inner, hooks, argument);
        return std::shared_ptr<void>(process, &process->core);
      };
}

}  // namespace

ClusterCopy::ClusterCopy(const inspect::Dump& dump,
                         const std::vector<scheduler::ProfileConfig>& profiles)
    : dump_(dump) {
  InitialObjects seed = InitialObjectsOf(dump, absent_, broken_templates_);
  std::vector<v1::Node> nodes;
  for (const auto& [key, object] : dump.Of(kinds::kNode)) {
    if (auto node = object->As<v1::Node>(); IsKnownToBeDown(node)) {
      silent_.insert(key.name);
      index_.SetDown(key.name, true);
    } else {
      nodes.push_back(std::move(node));
    }
  }
  cluster_ = std::make_unique<drill::VirtualTargetCluster>(
      VirtualCluster::Options{.nodes = 0,
                              .node_grace = kCopysGrace,
                              .controller_manager = false,
                              .scheduler = false,
                              .endless_pods = true,
                              .start = seed.latest,
                              .stored = std::move(seed.objects)},
      std::vector<v1::Node>());
  cluster_->Observe(std::bind_front(&ClusterCopy::OnChange, this));
  StartCores(profiles);
  for (const v1::Node& node : nodes) cluster_->cluster().AddNode(node);
  Settle();
  doubts_.NoteUnexpectedPlacements(index_.objects());
  doubts_of_start_ = doubts_.Take();
  failed_jobs_.clear();

  int changed = 0;
  for (const auto& [key, pod] : index_.objects().Of(kinds::kPod)) {
    const ObjectPtr& original = dump.Of(kinds::kPod).Find(key);
    if (original == nullptr || original->node_name() != pod->node_name()) ++changed;
  }
  if (changed > 0) {
    warnings_.push_back(absl::StrCat("left alone, the cluster makes or places ", changed,
                                     " pods; the plan starts from there"));
  }
}

void ClusterCopy::StartCores(const std::vector<scheduler::ProfileConfig>& profiles) {
  VirtualCluster& cluster = cluster_->cluster();
  const auto admit = [this](v1::Pod& pod) { AdmitPod(pod); };
  const auto measure_budgets = [this](ObjectPtr object) {
    const bool is_budget = &object->kind() == &kinds::kPodDisruptionBudget;
    return is_budget ? absent_.WithAbsoluteMinAvailable(std::move(object)) : std::move(object);
  };
  const auto untie_claims = [this](ObjectPtr object) {
    const bool is_claim = &object->kind() == &kinds::kPersistentVolumeClaim;
    return is_claim && !inspect::IsPinnaceClaim(dump_, object->key()) ? Untied(*object)
                                                                      : std::move(object);
  };
  cluster.AddProcess(
      {Identity::Role::kAdmin, "plan/stand-in"}, [this, admit](Environment env, Client& client) {
        auto replacer = std::make_shared<PodReplacer>(env, client, index_.objects(), admit);
        replacer_ = replacer.get();
        return replacer;
      });
  cluster.AddProcess({Identity::Role::kControllerManager, kControllerManagerName},
                     Interposed<controller_manager::ControllerManager>(
                         {.show = measure_budgets, .admit = admit},
                         controller_manager::ControllerManager::Options()));
  cluster.AddProcess(
      {Identity::Role::kScheduler, kSchedulerName},
      Interposed<scheduler::Scheduler>({.show = untie_claims},
                                       scheduler::Scheduler::Options{.profiles = profiles}));
}

void ClusterCopy::AdmitPod(v1::Pod& pod) {
  if (!dump_.is_pinnace) {
    admission_.Admit(pod);
    inspect::RequireNodesOfVolumes(dump_, pod);
  }
  if (!broken_templates_.empty()) ScriptProblem(broken_templates_.Of(*Object::From(pod)), pod);
}

void ClusterCopy::OnChange(const ObjectPtr& before, const ObjectPtr& after) {
  index_.Apply(before, after);
  const bool is_seed = replacer_ == nullptr;
  if (is_seed) return;
  doubts_.OnChange(before, after, index_.objects());
  if (before == nullptr) return;
  if (&before->kind() == &kinds::kPod) {
    if (after == nullptr) removed_[before->uid()] = before;
    replacer_->OnPodChanged(*before, after.get());
  } else if (&before->kind() == &kinds::kJob && after != nullptr) {
    // A Job may be deleted soon after it fails, so the end is too late to look.
    if (auto why = WhyJobFails(*before, *after)) {
      failed_jobs_[inspect::WorkloadName::Of(*after)] = *why;
    }
  }
}

std::map<inspect::WorkloadName, std::string> ClusterCopy::TakeFailedJobs() {
  return std::exchange(failed_jobs_, {});
}

void ClusterCopy::Lose(const std::vector<std::string>& nodes) {
  for (const std::string& node : nodes) {
    if (silent_.insert(node).second) cluster_->cluster().Kill(node);
    index_.SetDown(node, true);
  }
}

void ClusterCopy::Settle() {
  cluster_->cluster().RunFor(kHorizon + (silent_.empty() ? absl::ZeroDuration() : kCopysGrace));
  cluster_->cluster().Settle();
}

inspect::WorkloadExplanation ClusterCopy::Explain(const Object& workload) {
  inspect::Dump scene = index_.objects();
  for (const ObjectPtr& event : cluster_->cluster().List(kinds::kEvent)) {
    scene.tables[&kinds::kEvent].Put(event);
  }
  return inspect::ExplainWorkload(
      workload, scene, [&](const ObjectPtr& pod) { return cluster_->Explain(pod->key()); });
}

ObjectPtr ClusterCopy::FindRemoved(absl::string_view uid) const {
  const auto found = removed_.find(uid);
  return found == removed_.end() ? nullptr : found->second;
}

}  // namespace pinnace::plan
