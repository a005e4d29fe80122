#include "tools/plan/copy.h"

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
#include "tools/plan/interposed_client.h"
#include "tools/plan/seed.h"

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

Copy::Copy(const inspect::Dump& dump, const std::vector<scheduler::ProfileConfig>& profiles)
    : dump_(dump) {
  Seed seed = SeedOf(dump, absent_, ailments_);
  std::vector<v1::Node> nodes;
  for (const auto& [key, object] : dump.Of(kinds::kNode)) {
    if (auto node = object->As<v1::Node>(); IsKnownToBeDown(node)) {
      silent_.insert(key.name);
      census_.SetDown(key.name, true);
    } else {
      nodes.push_back(std::move(node));
    }
  }
  stage_ = std::make_unique<drill::VirtualStage>(
      VirtualCluster::Options{.nodes = 0,
                              .node_grace = kCopysGrace,
                              .controller_manager = false,
                              .scheduler = false,
                              .endless_pods = true,
                              .start = seed.latest,
                              .stored = std::move(seed.objects)},
      std::vector<v1::Node>());
  stage_->Observe(std::bind_front(&Copy::OnChange, this));
  StartCores(profiles);
  for (const v1::Node& node : nodes) stage_->cluster().AddNode(node);
  Settle();
  doubts_.NoteUnexpectedPlacements(census_.objects());
  doubts_of_start_ = doubts_.Take();
  failed_jobs_.clear();

  int changed = 0;
  for (const auto& [key, pod] : census_.objects().Of(kinds::kPod)) {
    const ObjectPtr& original = dump.Of(kinds::kPod).Find(key);
    if (original == nullptr || original->node_name() != pod->node_name()) ++changed;
  }
  if (changed > 0) {
    warnings_.push_back(absl::StrCat("left alone, the cluster makes or places ", changed,
                                     " pods; the plan starts from there"));
  }
}

void Copy::StartCores(const std::vector<scheduler::ProfileConfig>& profiles) {
  VirtualCluster& cluster = stage_->cluster();
  const auto admit = [this](v1::Pod& pod) { AdmitPod(pod); };
  const auto measure_budgets = [this](ObjectPtr object) {
    const bool is_budget = &object->kind() == &kinds::kPodDisruptionBudget;
    return is_budget ? absent_.Measured(std::move(object)) : std::move(object);
  };
  const auto untie_claims = [this](ObjectPtr object) {
    const bool is_claim = &object->kind() == &kinds::kPersistentVolumeClaim;
    return is_claim && !inspect::IsPinnaceClaim(dump_, object->key()) ? Untied(*object)
                                                                      : std::move(object);
  };
  cluster.AddProcess(
      {Identity::Role::kAdmin, "plan/stand-in"}, [this, admit](Environment env, Client& client) {
        auto stand_in = std::make_shared<StandIn>(env, client, census_.objects(), admit);
        stand_in_ = stand_in.get();
        return stand_in;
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

void Copy::AdmitPod(v1::Pod& pod) {
  if (!dump_.is_pinnace) {
    admission_.Admit(pod);
    inspect::RequireNodesOfVolumes(dump_, pod);
  }
  if (!ailments_.empty()) Afflict(ailments_.Of(*Object::From(pod)), pod);
}

void Copy::OnChange(const ObjectPtr& before, const ObjectPtr& after) {
  census_.Apply(before, after);
  const bool is_seed = stand_in_ == nullptr;
  if (is_seed) return;
  doubts_.OnChange(before, after, census_.objects());
  if (before == nullptr) return;
  if (&before->kind() == &kinds::kPod) {
    if (after == nullptr) removed_[before->uid()] = before;
    stand_in_->OnPodChanged(*before, after.get());
  } else if (&before->kind() == &kinds::kJob && after != nullptr) {
    // A Job may be deleted soon after it fails, so the end is too late to look.
    if (auto why = WhyJobFails(*before, *after)) {
      failed_jobs_[inspect::WorkloadName::Of(*after)] = *why;
    }
  }
}

std::map<inspect::WorkloadName, std::string> Copy::TakeFailedJobs() {
  return std::exchange(failed_jobs_, {});
}

void Copy::Lose(const std::vector<std::string>& nodes) {
  for (const std::string& node : nodes) {
    if (silent_.insert(node).second) stage_->cluster().Kill(node);
    census_.SetDown(node, true);
  }
}

void Copy::Settle() {
  stage_->cluster().RunFor(kHorizon + (silent_.empty() ? absl::ZeroDuration() : kCopysGrace));
  stage_->cluster().Settle();
}

inspect::WorkloadExplanation Copy::Explain(const Object& workload) {
  inspect::Dump scene = census_.objects();
  for (const ObjectPtr& event : stage_->cluster().List(kinds::kEvent)) {
    scene.tables[&kinds::kEvent].Put(event);
  }
  return inspect::ExplainWorkload(
      workload, scene, [&](const ObjectPtr& pod) { return stage_->Explain(pod->key()); });
}

ObjectPtr Copy::FindRemoved(absl::string_view uid) const {
  const auto found = removed_.find(uid);
  return found == removed_.end() ? nullptr : found->second;
}

}  // namespace pinnace::plan
