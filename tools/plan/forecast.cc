#include "tools/plan/forecast.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "libs/views/definitions.h"
#include "libs/views/workloads.h"
#include "tools/inspect/apply/applying.h"
#include "tools/inspect/drain.h"
#include "tools/plan/dump_gaps.h"

namespace pinnace::plan {
namespace {

constexpr absl::Duration kDrainLimit = absl::Minutes(10);

// The counts of every workload so far, whether or not it turns out to be harmed.
using HarmByWorkload = std::map<inspect::WorkloadName, Harm>;

// Raises each workload's `ready_before` to the number of its pods that are ready now. What a later
// drain or loss takes away is measured against the best that the workload has been.
void RecordReadyBefore(const ClusterCopy& copy, HarmByWorkload& harms) {
  for (const auto& [workload, counts] : PodCountsIn(copy.index(), copy.absent_owners())) {
    Harm& harm = harms[workload];
    harm.workload = workload;
    harm.ready_before = std::max(harm.ready_before, counts.ready);
    harm.ready_at_loss = harm.ready_before;
  }
}

void RecordReadyAtLoss(const ClusterCopy& copy, HarmByWorkload& harms) {
  for (const auto& [workload, counts] : PodCountsIn(copy.index(), copy.absent_owners())) {
    if (counts.wanted > 0 && harms.contains(workload)) harms[workload].ready_at_loss = counts.ready;
  }
}

// Completes the counts with the copy's end state, and returns the workloads that are harmed.
std::vector<Harm> FindHarmed(HarmByWorkload harms, ClusterCopy& copy,
                             const std::vector<PodFate>& fates) {
  std::map<inspect::WorkloadName, std::string> obstacles;
  for (const PodFate& fate : fates) {
    if (fate.is_trouble()) obstacles.emplace(fate.workload, fate.reason);
  }
  const std::map<inspect::WorkloadName, std::string> failed_jobs = copy.TakeFailedJobs();
  for (const auto& [job, why] : failed_jobs) harms[job].workload = job;

  std::map<inspect::WorkloadName, PodCounts> counts =
      PodCountsIn(copy.index(), copy.absent_owners());
  std::vector<Harm> harmed;
  for (auto& [workload, harm] : harms) {
    harm.ready_after = counts[workload].ready;
    harm.wanted = counts[workload].wanted;
    harm.reason = failed_jobs.contains(workload) ? failed_jobs.at(workload)
                                                 : WhyHarmed(harm, obstacles[workload]);
    if (!harm.reason.empty()) harmed.push_back(std::move(harm));
  }
  return harmed;
}

// Adds the copy's initial doubts, for the namespaces in which the change affects a pod. A pod that
// the copy made or placed while it first settled may not exist in the cluster, and that bears on
// any pod that shares a budget with it.
void AddInitialDoubts(const ClusterCopy& copy, Forecast& forecast) {
  std::set<absl::string_view> namespaces;
  for (const PodFate& fate : forecast.pods) namespaces.insert(fate.pod.ns);
  for (const Doubt& doubt : copy.initial_doubts()) {
    if (namespaces.contains(doubt.workload.ns)) forecast.doubts.insert(doubt);
  }
}

Doubt DoubtOfAbsentController(const inspect::WorkloadName& workload, const Kind& kind) {
  return {workload,
          absl::StrCat("the dump has its pods, but not all that controls them; add ", kind.plural,
                       &kind == &kinds::kDeployment ? " and replicasets" : "")};
}

// Returns the doubts of deleting what controls pods of the dump and is not in it, or not whole.
std::set<Doubt> DoubtsOfDeletions(const ClusterCopy& copy,
                                  const std::vector<inspect::ObjectRef>& objects) {
  std::set<Doubt> doubts;
  for (const auto& [kind, key] : objects) {
    const inspect::WorkloadName deleted{key.ns, key.name, kind->Singular()};
    if (!kind->custom() && copy.absent_owners().workloads().contains(deleted)) {
      doubts.insert(DoubtOfAbsentController(deleted, *kind));
    }
    if (kind != &kinds::kCustomResourceDefinition) continue;
    const ObjectPtr& definition = copy.dump().Of(*kind).Find(key);
    const Kind* defined =
        definition ? KindDescribedBy(ParseWithoutSchemas(definition->bytes())) : nullptr;
    if (defined == nullptr) continue;
    for (const auto& [owner, pods] : copy.absent_owners().workloads()) {
      const absl::string_view ns = defined->namespaced ? absl::string_view(owner.ns) : "";
      if (!owner.Is(*defined) || copy.dump().Of(*defined).Find(ns, owner.name)) continue;
      doubts.insert(DoubtOfAbsentController(owner, *defined));
    }
  }
  return doubts;
}

void AddDoubtsOfManifests(const ClusterCopy& copy,
                          const std::vector<inspect::NamedManifest>& manifests,
                          Forecast& forecast) {
  for (const auto& [manifest, key] : manifests) {
    if (manifest.kind->custom()) continue;  // The DoubtLog notes a change to a custom object.
    const inspect::WorkloadName workload{key.ns, key.name, manifest.kind->Singular()};
    if (copy.absent_owners().workloads().contains(workload)) {
      forecast.doubts.insert(DoubtOfAbsentController(workload, *manifest.kind));
    }
    for (const Doubt& doubt : copy.initial_doubts()) {
      if (doubt.workload == workload) forecast.doubts.insert(doubt);
    }
  }
}

void AddDoubtsOfDumpGaps(const ClusterCopy& copy, const Change& change, Forecast& forecast) {
  std::set<std::string> destinations;
  for (const PodFate& fate : forecast.pods) {
    if (!fate.to.empty()) destinations.insert(fate.to);
  }
  std::set<std::string> affected_nodes = destinations;
  affected_nodes.insert(change.drain.begin(), change.drain.end());
  affected_nodes.insert(change.lose.begin(), change.lose.end());

  std::vector<ObjectPtr> placed;
  for (const auto& [key, pod] : copy.index().objects().Of(kinds::kPod)) {
    if (!destinations.contains(std::string(pod->node_name()))) continue;
    const ObjectPtr& dumped = copy.dump().Of(kinds::kPod).Find(key);
    if (dumped == nullptr || dumped->node_name() != pod->node_name()) placed.push_back(pod);
  }
  forecast.doubts.merge(DoubtsOfMissingPods(copy.dump()));
  forecast.doubts.merge(DoubtsOfMissingVolumeUsers(copy.dump(), affected_nodes));
  forecast.doubts.merge(DoubtsOfMissingNamespaces(copy.dump(), placed));
}

// Whether the cause is something that stands in the way of a rollout.
bool BlocksRollout(const Cause& cause) {
  using Type = Cause::Type;
  switch (cause.type) {
    // Causes that the workload's own spec asks for.
    case Type::kPaused:
    case Type::kPartition:
    case Type::kOnDelete:
    case Type::kJobSuspended:
    // Causes that only say that the rollout has not ended, and not why.
    case Type::kInProgress:
    case Type::kWaitingInOrder:
    case Type::kProgressDeadlineExceeded:
    // A budget holds up only evictions.
    case Type::kDisruptionBudget:
      return false;
    default:
      return true;
  }
}

// Returns the harm to a workload that does not get the pods that it wants, other than by its own
// choice. Returns nothing if one of its pods has no live node, as that pod's fate already gives the
// cause.
std::optional<Harm> FindStalledRollout(ClusterCopy& copy, const inspect::ObjectRef& ref) {
  const inspect::WorkloadIndex& index = copy.index();
  const ObjectPtr workload = index.Find(ref);
  if (workload == nullptr || IsSettled(*workload)) return std::nullopt;
  const auto lacks_live_node = [&](const ObjectPtr& pod) {
    return pod->node_name().empty() || index.IsDown(pod->node_name());
  };
  if (absl::c_any_of(index.PodsOf(ref), lacks_live_node)) return std::nullopt;

  const std::vector<Cause> causes = copy.Explain(*workload).causes;
  const auto cause = absl::c_find_if(causes, BlocksRollout);
  if (cause == causes.end()) return std::nullopt;
  const int ready = index.ReadyPods(ref);
  return Harm{.workload = inspect::WorkloadName::Of(*workload),
              .ready_before = ready,
              .ready_at_loss = ready,
              .ready_after = ready,
              .wanted = index.WantedPods(ref).value_or(0),
              .reason = absl::StrCat("does not roll out: ", cause->reason(), ": ", cause->message)};
}

// Applies the manifests, lets the copy settle, and returns the workloads that do not roll out.
absl::StatusOr<std::vector<Harm>> RollOut(ClusterCopy& copy,
                                          const std::vector<inspect::NamedManifest>& manifests) {
  const auto results = inspect::ApplyInOrder(
      manifests, [&](WriteBatch batch) { return copy.Commit(std::move(batch)); });
  if (!results.ok()) return results.status();
  copy.Settle();
  if (absl::Status status = JoinErrors(inspect::Refusals(manifests, *results)); !status.ok()) {
    return status;
  }
  std::vector<Harm> stalled;
  for (const auto& [manifest, key] : manifests) {
    if (!IsWorkload(*manifest.kind)) continue;
    if (std::optional<Harm> harm = FindStalledRollout(copy, {manifest.kind, key})) {
      stalled.push_back(*std::move(harm));
    }
  }
  return stalled;
}

// Deletes the objects in the background, as kubectl does, and lets the copy settle.
absl::Status DeleteObjects(ClusterCopy& copy, const std::vector<inspect::ObjectRef>& objects) {
  WriteBatch batch{.return_objects = false};
  for (const auto& [kind, key] : objects) {
    batch.writes.push_back({kind, key, Write::Delete{.propagation = Propagation::kBackground}});
  }
  const auto results = copy.Commit(std::move(batch));
  if (!results.ok()) return results.status();
  for (const WriteResult& result : *results) {
    // Deleting an earlier object, such as its definition, may have deleted this one.
    if (!result.status.ok() && !absl::IsNotFound(result.status)) return result.status;
  }
  copy.Settle();
  return absl::OkStatus();
}

// Adds each stalled workload to `harmed`, or its reason to the entry that it has there already.
void AddStalled(const std::vector<Harm>& stalled, std::vector<Harm>& harmed) {
  for (const Harm& harm : stalled) {
    const auto same = std::ranges::find(harmed, harm.workload, &Harm::workload);
    if (same == harmed.end()) {
      harmed.push_back(harm);
    } else {
      absl::StrAppend(&same->reason, ", and ", harm.reason);
    }
  }
}

}  // namespace

bool Forecast::is_clean() const {
  return harmed.empty() && doubts.empty() && std::ranges::none_of(pods, &PodFate::is_trouble);
}

absl::StatusOr<Forecast> ForecastChange(ClusterCopy& copy, const Change& change) {
  const ObjectTable pods_before = copy.index().objects().Of(kinds::kPod);
  HarmByWorkload harms;
  RecordReadyBefore(copy, harms);

  std::vector<Harm> stalled;
  if (!change.apply.empty()) {
    absl::StatusOr<std::vector<Harm>> rolled_out = RollOut(copy, change.apply);
    if (!rolled_out.ok()) return rolled_out.status();
    stalled = *std::move(rolled_out);
    RecordReadyBefore(copy, harms);
  }
  std::set<Doubt> deletion_doubts = DoubtsOfDeletions(copy, change.remove);
  if (!change.remove.empty()) {
    if (absl::Status status = DeleteObjects(copy, change.remove); !status.ok()) return status;
  }
  inspect::UndrainedPods undrained;
  if (!change.drain.empty()) {
    absl::StatusOr<inspect::UndrainedPods> drained =
        inspect::DrainNodes(copy, copy.index(), change.drain, kDrainLimit);
    if (!drained.ok()) return drained.status();
    undrained = *std::move(drained);
    copy.Settle();
  }
  if (!change.lose.empty()) {
    copy.Lose(change.lose);
    RecordReadyAtLoss(copy, harms);
    copy.Settle();
  }

  Forecast forecast{.pods = FatesOfPods(pods_before, copy, undrained), .doubts = copy.TakeDoubts()};
  forecast.doubts.merge(deletion_doubts);
  AddInitialDoubts(copy, forecast);
  AddDoubtsOfManifests(copy, change.apply, forecast);
  AddDoubtsOfDumpGaps(copy, change, forecast);
  forecast.harmed = FindHarmed(std::move(harms), copy, forecast.pods);
  AddStalled(stalled, forecast.harmed);
  return forecast;
}

}  // namespace pinnace::plan
