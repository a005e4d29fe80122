#include "tools/plan/forecast.h"

#include <algorithm>
#include <map>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "libs/views/workloads.h"
#include "tools/drill/drain.h"
#include "tools/inspect/apply/applying.h"
#include "tools/plan/dump_gaps.h"

namespace pinnace::plan {
namespace {

constexpr absl::Duration kDrainLimit = absl::Minutes(10);

using Counts = std::map<inspect::WorkloadName, Harm>;

// What a later drain or loss takes away is measured against the best that a workload has been.
void CountReady(const ClusterCopy& copy, Counts& counts) {
  for (const auto& [workload, pod_counts] : PodCountsIn(copy.index(), copy.absent())) {
    Harm& harm = counts[workload];
    harm.workload = workload;
    harm.before = std::max(harm.before, pod_counts.ready);
    harm.lowest = harm.before;
  }
}

void CountAtLoss(const ClusterCopy& copy, Counts& counts) {
  for (const auto& [workload, pod_counts] : PodCountsIn(copy.index(), copy.absent())) {
    if (pod_counts.wanted > 0 && counts.contains(workload))
      counts[workload].lowest = pod_counts.ready;
  }
}

std::vector<Harm> Assess(Counts counts, ClusterCopy& copy, const std::vector<PodFate>& fates) {
  std::map<inspect::WorkloadName, std::string> obstacles;
  for (const PodFate& fate : fates) {
    if (fate.is_trouble()) obstacles.emplace(fate.workload, fate.reason);
  }
  const std::map<inspect::WorkloadName, std::string> failed_jobs = copy.TakeFailedJobs();
  for (const auto& [job, why] : failed_jobs) counts[job].workload = job;
  std::map<inspect::WorkloadName, PodCounts> all_counts = PodCountsIn(copy.index(), copy.absent());
  std::vector<Harm> harmed;
  for (auto& [workload, harm] : counts) {
    harm.after = all_counts[workload].ready;
    harm.wanted = all_counts[workload].wanted;
    harm.reason = failed_jobs.contains(workload) ? failed_jobs.at(workload)
                                                 : WhyHarmed(harm, obstacles[workload]);
    if (!harm.reason.empty()) harmed.push_back(std::move(harm));
  }
  return harmed;
}

// A pod that the copy made or placed while left alone may not exist in the cluster. It bears on the
// pods that share a budget with it, and so a namespace.
void AddDoubtsOfStart(const ClusterCopy& copy, Forecast& forecast) {
  std::set<absl::string_view> namespaces;
  for (const PodFate& fate : forecast.pods) namespaces.insert(fate.pod.ns);
  for (const Doubt& doubt : copy.doubts_of_start()) {
    if (namespaces.contains(doubt.workload.ns)) forecast.doubts.insert(doubt);
  }
}

void AddDoubtsOfManifests(const ClusterCopy& copy,
                          const std::vector<inspect::NamedManifest>& manifests,
                          Forecast& forecast) {
  for (const auto& [manifest, key] : manifests) {
    const inspect::WorkloadName workload{key.ns, key.name, manifest.kind->Singular()};
    if (copy.absent().workloads().contains(workload)) {
      forecast.doubts.insert(
          {workload, absl::StrCat("the dump has its pods, but not all that controls them; add ",
                                  manifest.kind->plural,
                                  workload.Is(kinds::kDeployment) ? " and replicasets" : "")});
    }
    for (const Doubt& doubt : copy.doubts_of_start()) {
      if (doubt.workload == workload) forecast.doubts.insert(doubt);
    }
  }
}

void AddDoubtsOfGaps(const ClusterCopy& copy, const Change& change, Forecast& forecast) {
  std::set<std::string> nodes(change.drain.begin(), change.drain.end());
  nodes.insert(change.lose.begin(), change.lose.end());
  std::set<std::string> destinations;
  for (const PodFate& fate : forecast.pods) {
    if (!fate.to.empty()) destinations.insert(fate.to);
  }
  nodes.insert(destinations.begin(), destinations.end());
  std::vector<ObjectPtr> placed;
  for (const auto& [key, pod] : copy.index().objects().Of(kinds::kPod)) {
    if (!destinations.contains(std::string(pod->node_name()))) continue;
    const ObjectPtr& dumped = copy.dump().Of(kinds::kPod).Find(key);
    if (dumped == nullptr || dumped->node_name() != pod->node_name()) placed.push_back(pod);
  }
  forecast.doubts.merge(DoubtsOfMissingPods(copy.dump()));
  forecast.doubts.merge(DoubtsOfMissingVolumeUsers(copy.dump(), nodes));
  forecast.doubts.merge(DoubtsOfMissingNamespaces(copy.dump(), placed));
}

// The applied workloads that do not get the pods that they want, other than by their own choice.
// Those with a pod that has no live node are left out, as that pod's fate says it all.
std::vector<Harm> FindStalled(ClusterCopy& copy,
                              const std::vector<inspect::NamedManifest>& manifests) {
  const inspect::WorkloadIndex& index = copy.index();
  const std::set<std::string> no_obstacles = {
      "Paused",     "Partition",      "OnDelete",         "JobSuspended",
      "InProgress", "WaitingInOrder", "DisruptionBudget", "ProgressDeadlineExceeded"};
  const auto is_homeless = [&](const ObjectPtr& pod) {
    return pod->node_name().empty() || index.IsDown(pod->node_name());
  };
  std::vector<Harm> stalled;
  for (const auto& [manifest, key] : manifests) {
    const inspect::ObjectRef ref{manifest.kind, key};
    const ObjectPtr workload = TemplateFieldOf(*ref.kind) != 0 ? index.Find(ref) : nullptr;
    if (workload == nullptr || inspect::IsSettled(*workload) ||
        absl::c_any_of(index.PodsOf(ref), is_homeless)) {
      continue;
    }
    const inspect::WorkloadExplanation why = copy.Explain(*workload);
    for (const inspect::WorkloadExplanation::Cause& cause : why.causes) {
      if (no_obstacles.contains(cause.reason)) continue;
      const int ready = index.ReadyPods(ref);
      stalled.push_back({inspect::WorkloadName::Of(*workload), ready, ready, ready,
                         index.WantedPods(ref).value_or(0),
                         absl::StrCat("does not roll out: ", cause.reason, ": ", cause.message)});
      break;
    }
  }
  return stalled;
}

absl::Status ApplyTo(ClusterCopy& copy, const std::vector<inspect::NamedManifest>& manifests) {
  if (manifests.empty()) return absl::OkStatus();
  const auto results = copy.cluster().Commit(inspect::ToApply(manifests, /*dry_run=*/false));
  if (!results.ok()) return results.status();
  copy.Settle();
  return JoinErrors(inspect::Refusals(manifests, *results));
}

}  // namespace

bool Forecast::is_clean() const {
  return harmed.empty() && doubts.empty() && std::ranges::none_of(pods, &PodFate::is_trouble);
}

absl::StatusOr<Forecast> ForecastChange(ClusterCopy& copy, const Change& change) {
  const inspect::WorkloadIndex& index = copy.index();
  const ObjectTable before = index.objects().Of(kinds::kPod);
  Counts counts;
  CountReady(copy, counts);
  if (absl::Status status = ApplyTo(copy, change.apply); !status.ok()) return status;
  if (!change.apply.empty()) CountReady(copy, counts);
  const std::vector<Harm> stalled = FindStalled(copy, change.apply);

  std::map<ObjectKey, std::string> undrained;
  if (!change.drain.empty()) {
    auto held = drill::DrainNodes(copy.cluster(), index, change.drain, kDrainLimit);
    if (!held.ok()) return held.status();
    undrained = *std::move(held);
    copy.Settle();
  }
  if (!change.lose.empty()) {
    copy.Lose(change.lose);
    CountAtLoss(copy, counts);
    copy.Settle();
  }
  Forecast forecast{.pods = FatesOfPods(before, copy, std::move(undrained)),
                    .doubts = copy.TakeDoubts()};
  AddDoubtsOfStart(copy, forecast);
  AddDoubtsOfManifests(copy, change.apply, forecast);
  AddDoubtsOfGaps(copy, change, forecast);
  forecast.harmed = Assess(std::move(counts), copy, forecast.pods);
  for (const Harm& harm : stalled) {
    const auto same = std::ranges::find(forecast.harmed, harm.workload, &Harm::workload);
    if (same == forecast.harmed.end()) {
      forecast.harmed.push_back(harm);
    } else {
      absl::StrAppend(&same->reason, ", and ", harm.reason);
    }
  }
  return forecast;
}

}  // namespace pinnace::plan
