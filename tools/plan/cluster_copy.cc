#include "tools/plan/cluster_copy.h"

#include <functional>
#include <optional>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/object/conditions.h"
#include "libs/object/well_known.h"
#include "libs/views/claims.h"
#include "libs/views/node.h"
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

// A plan reports only the end state, and a long grace period means few heartbeats to simulate.
constexpr absl::Duration kNodeGrace = absl::Hours(1);
// How long the copy runs after a change, not counting the time to notice a silent node.
constexpr absl::Duration kTimeToSettle = absl::Hours(1);

// A node with no Ready condition, as in a manifest, is taken to be up.
bool IsKnownToBeDown(const Object& node) {
  const std::optional<v1::NodeCondition> ready = ReadyConditionOf(node);
  return ready && ready->status() != kTrue;
}

// Returns the claim as bound, but to no node, so that the scheduler lets its pods go anywhere. The
// claim controller ties every claim to a node, which is wrong for another cluster's volume.
ObjectPtr BoundToNoNode(const Object& object) {
  auto claim = object.As<v1::PersistentVolumeClaim>();
  claim.mutable_metadata()->mutable_annotations()->erase(kClaimNodeAnnotation);
  claim.mutable_status()->set_phase("Bound");
  return Object::From(claim);
}

// Makes a process whose core reaches the api-server through an InterposedClient.
template <typename Core, typename Argument>
simulation::VirtualCluster::CoreMaker Interposed(InterposedClient::Hooks hooks, Argument argument) {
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
  for (const auto& [key, node] : dump.Of(kinds::kNode)) {
    if (IsKnownToBeDown(*node)) {
      silent_nodes_.insert(key.name);
      index_.SetDown(key.name, /*down=*/true);
    }
  }
  StartApiServer();
  StartControllersAndScheduler(profiles);
  StartNodes();
  Settle();
  doubts_.NoteUnexpectedPlacements(index_.objects());
  initial_doubts_ = doubts_.Take();
  failed_jobs_.clear();
  WarnOfNewPlacements();
  WarnOfOperators();
}

void ClusterCopy::StartApiServer() {
  InitialObjects initial = InitialObjectsOf(dump_, absent_owners_, broken_templates_);
  cluster_ = std::make_unique<simulation::VirtualCluster>(
      simulation::VirtualCluster::Options{.nodes = 0,
                                          .node_grace = kNodeGrace,
                                          .controller_manager = false,
                                          .scheduler = false,
                                          .endless_pods = true,
                                          .start = initial.latest,
                                          .stored = std::move(initial.objects)});
  cluster_->Settle();
  for (const Kind* kind : inspect::WorkloadIndex::Kinds()) {
    for (const auto& [key, object] : cluster_->disk().objects(*kind)) index_.Apply(nullptr, object);
  }
  cluster_->Observe(std::bind_front(&ClusterCopy::OnChange, this));
}

void ClusterCopy::StartControllersAndScheduler(
    const std::vector<scheduler::ProfileConfig>& profiles) {
  const auto admit = [this](v1::Pod& pod) { AdmitPod(pod); };
  const auto make_replacer = [this, admit](Environment env, Client& client) {
    auto replacer = std::make_shared<PodReplacer>(env, client, index_.objects(), admit);
    replacer_ = replacer.get();
    return replacer;
  };
  cluster_->AddProcess({Identity::Role::kAdmin, "plan/stand-in"}, make_replacer);

  const auto rewrite_budget = [this](ObjectPtr object) {
    if (&object->kind() != &kinds::kPodDisruptionBudget) return object;
    return absent_owners_.WithAbsoluteMinAvailable(std::move(object));
  };
  cluster_->AddProcess({Identity::Role::kControllerManager, kControllerManagerName},
                       Interposed<controller_manager::ControllerManager>(
                           {.rewrite = rewrite_budget, .admit = admit},
                           controller_manager::ControllerManager::Options()));

  const auto rewrite_claim = [this](ObjectPtr object) {
    const bool is_claim = &object->kind() == &kinds::kPersistentVolumeClaim;
    if (!is_claim || inspect::IsPinnaceClaim(dump_, object->key())) return object;
    return BoundToNoNode(*object);
  };
  cluster_->AddProcess(
      {Identity::Role::kScheduler, kSchedulerName},
      Interposed<scheduler::Scheduler>({.rewrite = rewrite_claim},
                                       scheduler::Scheduler::Options{.profiles = profiles}));
}

void ClusterCopy::StartNodes() {
  for (const auto& [key, node] : dump_.Of(kinds::kNode)) {
    if (!silent_nodes_.contains(key.name)) cluster_->AddNode(node->As<v1::Node>());
  }
}

void ClusterCopy::WarnOfNewPlacements() {
  int changed = 0;
  for (const auto& [key, pod] : index_.objects().Of(kinds::kPod)) {
    const ObjectPtr& original = dump_.Of(kinds::kPod).Find(key);
    if (original == nullptr || original->node_name() != pod->node_name()) ++changed;
  }
  if (changed > 0) {
    warnings_.push_back(absl::StrCat("left alone, the cluster makes or places ", changed,
                                     " pods; the plan starts from there"));
  }
}

void ClusterCopy::WarnOfOperators() {
  std::vector<std::string> plurals;
  for (const auto& [kind, objects] : dump_.tables) {
    if (kind->custom() && !objects.empty()) plurals.push_back(kind->QualifiedPlural());
  }
  if (plurals.empty()) return;
  warnings_.push_back(absl::StrCat("no operator runs in the copy, so nothing reconciles the ",
                                   absl::StrJoin(plurals, ", ")));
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
  const bool controllers_have_started = replacer_ != nullptr;
  if (!controllers_have_started) return;
  if (before != nullptr && &before->kind() == &kinds::kPod && WasControllerDeleted(*before)) {
    // Nothing would replace the pod, and its controller is not merely missing from the dump.
    if (after == nullptr) removed_pods_[before->uid()] = before;
    absent_owners_.Forget(inspect::WorkloadName::OfPod(*before));
    return;
  }
  doubts_.OnChange(before, after, index_.objects());
  if (before == nullptr) return;
  const bool is_deleted = after == nullptr || after->terminating();
  if (is_deleted && &before->kind() != &kinds::kPod) deleted_owners_.emplace(before->uid());
  if (&before->kind() == &kinds::kPod) {
    if (after == nullptr) removed_pods_[before->uid()] = before;
    replacer_->OnPodChanged(*before, after.get());
  } else if (&before->kind() == &kinds::kJob && after != nullptr) {
    // A Job may be deleted soon after it fails, so its failure must be noted as it happens.
    if (const std::optional<std::string> why = WhyJobFails(*before, *after)) {
      failed_jobs_[inspect::WorkloadName::Of(*after)] = *why;
    }
  }
}

std::map<inspect::WorkloadName, std::string> ClusterCopy::TakeFailedJobs() {
  return std::exchange(failed_jobs_, {});
}

absl::StatusOr<bool> ClusterCopy::RunUntil(absl::FunctionRef<bool()> done, absl::Duration limit) {
  return cluster_->RunUntil(done, limit);
}

absl::StatusOr<std::vector<WriteResult>> ClusterCopy::Commit(WriteBatch batch) {
  return cluster_->Commit(std::move(batch));
}

void ClusterCopy::Lose(const std::vector<std::string>& nodes) {
  for (const std::string& node : nodes) {
    if (silent_nodes_.insert(node).second) cluster_->Kill(node);
    index_.SetDown(node, /*down=*/true);
  }
}

void ClusterCopy::Settle() {
  const absl::Duration time_to_notice = silent_nodes_.empty() ? absl::ZeroDuration() : kNodeGrace;
  cluster_->RunFor(time_to_notice + kTimeToSettle);
  cluster_->Settle();
}

WorkloadExplanation ClusterCopy::Explain(const Object& workload) {
  inspect::Dump objects = index_.objects();
  for (const ObjectPtr& event : cluster_->List(kinds::kEvent)) {
    objects.tables[&kinds::kEvent].Put(event);
  }
  const auto explain_pod = [this](const ObjectPtr& pod) { return cluster_->Explain(pod->key()); };
  return ExplainWorkload(workload, objects, explain_pod);
}

bool ClusterCopy::WasControllerDeleted(const Object& pod) const {
  return pod.controller() != nullptr && deleted_owners_.contains(pod.controller()->uid);
}

ObjectPtr ClusterCopy::FindRemovedPod(absl::string_view uid) const {
  const auto found = removed_pods_.find(uid);
  return found == removed_pods_.end() ? nullptr : found->second;
}

}  // namespace pinnace::plan
